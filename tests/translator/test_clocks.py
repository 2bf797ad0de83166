"""A reading of the clock reaches no result. support/library/cases.py has the uses that compile."""

import pytest

from settled import SettledError
from support.library.comparing import lines_of
from support.python_models import sweep_of, write_python

RESULTS = lines_of("""
    {"seconds": time.time() - t}
    1 if t else 0
    t > 1
    1.0 in [t]
    int(t)
    round(t)
    len(f"{t:.2f}")
    len({t, time.time()})
    (t if rng.random() < 0.5 else 0.0) == 0
    np.random.default_rng(t).random()
    """)


@pytest.mark.parametrize("result", RESULTS)
def test_a_result_that_depends_on_the_clock_is_refused(result):
    code = f"""
        import time
        import numpy as np
        def model(rng):
            t = time.time()
            return {result}
        """
    with pytest.raises(SettledError, match=r"model.py:6: "):
        sweep_of(write_python(code) + ":model")
