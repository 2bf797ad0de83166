"""Keeps a config that names no numerics version from passing over the work in its outdir."""

from dataclasses import replace

from settled.errors import SettledError
from settled.results.tables.manifest import read_manifest
from settled.store.folders import Folders
from settled.store.store import Store
from settled.studies.resolved import Sweep
from settled.versions import DEFAULT_NUMERICS, NUMERICS


def _has_work(sweep: Sweep, numerics: int) -> bool:
    experiment = replace(sweep.experiment, numerics=numerics)
    return bool(Store(Folders(sweep.outdir), experiment, sweep.stop, own=False).segments)


def _has_moved_on(sweep: Sweep) -> bool:
    """Whether the folder has been run with the default, and has no tables of another version."""
    manifest = Folders(sweep.outdir).output("manifest")
    return _has_work(sweep, DEFAULT_NUMERICS) and (
        not manifest.exists() or read_manifest(manifest).content["numerics"] == DEFAULT_NUMERICS
    )


def refuse_passing_over_work(sweep: Sweep) -> None:
    if sweep.config.numerics or sweep.model.declaration.numerics:
        return
    for earlier in range(NUMERICS[0], DEFAULT_NUMERICS):
        if _has_work(sweep, earlier) and not _has_moved_on(sweep):
            raise SettledError(
                f"{sweep.outdir} has work of this model that was drawn with numerics {earlier}, "
                f"and the default is {DEFAULT_NUMERICS}. To keep and extend that work, add "
                f"`numerics: {earlier}` to the config. To draw the sweep anew, add "
                f"`numerics: {DEFAULT_NUMERICS}`. Nothing was changed."
            )
