"""A model that compiled without a heap keeps its identity and its bits on one."""

import pytest

from support.programs import before_the_heap
from support.python_models import sweep_of
from support.sweeps import run

# How the identity and the digest begin, as the code of commit e80fc5f gives them.
EARLIER = {
    "growing_list": ("d8411ade9d4d50e8", "b5597b6c81f51def"),
    "queue_of_events": ("c633806474d1abd9", "f93f11241eef3a45"),
    "birthdays": ("fc39394341e6f794", "37c8ed7a13a2856e"),
    "drawn_length": ("80e376cedd78684c", "047fd10c8ac662f2"),
    "appended_array": ("8dc57fa2d580dfb6", "267ad9e40ec65101"),
    "appended_rows": ("5c019bd0a01d2c6a", "9b9dd7fee060c337"),
    "integers_and_floats": ("d6e6ee49eaee6ce1", "2e73ebf74b54756d"),
    "samples_and_shuffles": ("e6c2e622db4a96c8", "39b4b59ea6198777"),
}


@pytest.mark.slow
@pytest.mark.parametrize("name", EARLIER)
def test_it_keeps_its_identity_and_digest(name, backend):
    model = f"{before_the_heap.__file__}:{name}"
    sweep = sweep_of(model)
    assert sweep.model.at(sweep.experiment.flavour(sweep.points[0])).translations[0].uses_arena
    results = run({"model": model, "stop": {"max_samples": 2048}}, backend)
    assert (sweep.model.identity[:16], results.digest[:16]) == EARLIER[name]
