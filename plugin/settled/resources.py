"""Where the files that ship with the package are."""

from pathlib import Path

# In a checkout these are links to the repository's own folders.
_SHIPPED = Path(__file__).parent / "shipped"

KERNELS = (_SHIPPED / "kernels").resolve()
WORKFLOW = (_SHIPPED / "workflow").resolve()
CONFIG = (_SHIPPED / "config").resolve()
MODELS = KERNELS / "models"
SNAKEFILE = WORKFLOW / "Snakefile"
