"""settled init"""

from pathlib import Path

from settled import resources
from settled.cli.schema import schema_text
from settled.errors import SettledError
from settled.store.files import writing_to

_TEMPLATE = Path(__file__).parent / "template"


def _files_under(folder: Path, pattern: str = "**/*") -> dict[Path, str]:
    return {
        path.relative_to(folder): path.read_text("utf-8")
        for path in sorted(folder.glob(pattern))
        if path.is_file() and path.parent.name != "__pycache__"
    }


def write_project(folder: Path, cpp: bool) -> None:
    language, model = ("cpp", "model/") if cpp else ("python", "model.py")
    files = _files_under(_TEMPLATE / "common") | _files_under(_TEMPLATE / language)
    files |= _files_under(resources.WORKFLOW, "profiles/**/*")
    schemas = ("config", "model") if cpp else ("config",)
    files |= {Path(f"schemas/{which}.json"): schema_text(which) for which in schemas}
    if not (folder / ".gitignore").exists():
        files[Path(".gitignore")] = "results/\n.snakemake/\n"
    if existing := [str(path) for path in files if (folder / path).exists()]:
        raise SettledError(
            f"{folder} already has {', '.join(existing)}. Nothing was written; choose another "
            "folder."
        )
    with writing_to(folder):
        for path, text in files.items():
            (folder / path).parent.mkdir(parents=True, exist_ok=True)
            (folder / path).write_text(text, "utf-8")
    print(
        f"Wrote a project in {folder}. Its model is in {model}, and its sweep in "
        f"config/config.yaml. Next:\n  cd {folder}\n  settled run config/config.yaml"
    )
