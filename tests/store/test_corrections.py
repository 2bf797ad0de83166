"""Work that an earlier release may have got wrong is neither reused nor merged."""

from contextlib import contextmanager
from dataclasses import replace

import pytest

import settled
from settled.frontends.python.model import TranslatedModel
from support.python_models import write_python
from support.sweeps import run

MODEL = """
    def model(rng, law: str):
        u = rng.uniform(1, 2)
        return rng.zipf(1 + u) == 1 if law == "corrected" else u < 1.5
"""


def config_of(law, outdir, **more):
    stop = {"max_samples": 256}
    return {
        "model": write_python(MODEL),
        "params": {"law": law},
        "stop": stop,
        "outdir": outdir,
    } | more


@contextmanager
def earlier_release():
    """It knew of no corrections."""
    today = TranslatedModel.translated_as
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(
            TranslatedModel,
            "translated_as",
            lambda *given: replace(today(*given), corrections=frozenset()),
        )
        yield


@pytest.mark.slow
@pytest.mark.parametrize(("law", "folders"), [("corrected", 2), ("plain", 1)])
def test_only_a_corrected_model_is_drawn_again(law, folders):
    with earlier_release():
        run(config_of(law, "results"))
    results = run(config_of(law, "results"))
    assert len(list(results.folder.glob("store/models/*"))) == folders


@pytest.mark.slow
@pytest.mark.parametrize("own", ["corrected", "plain"])
def test_a_merge_takes_it_only_once_it_is_run_again(own):
    with earlier_release():
        run(config_of("corrected", "other", seeds=[7]))
    with pytest.raises(settled.SettledError, match="Run that sweep again"):
        run(config_of(own, "results", merge=["other"]))
    run(config_of("corrected", "other", seeds=[7]))
    assert len(run(config_of(own, "results", merge=["other"])).chunks) == 2


def test_a_merge_takes_earlier_work_that_needed_no_correction():
    with earlier_release():
        run(config_of("plain", "other"))
    assert len(run(config_of("corrected", "results", merge=["other"])).chunks) == 2
