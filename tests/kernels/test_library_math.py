import hashlib
import itertools
import math
import re

import numpy as np
import pytest
from scipy import special

from settled import SettledError
from support import ROOT
from support.files import write_model
from support.library.errors import COLUMN, NAMES, WITH_SHAPES, apply, inputs, worst_errors
from support.sweeps import run

# In units of a double's last place: outside the far tails, and anywhere.
LIMITS = (
    dict.fromkeys(NAMES, (7, 7)) | dict.fromkeys(WITH_SHAPES, (200, 4000)) | {"cbrt": (0.51,) * 2}
)
EDGES = [0.0, -0.0, 1.0, -1.0, 2.0, -3.0, 0.5, -0.5, np.inf, -np.inf, np.nan]
ARITY = dict.fromkeys(NAMES, 1) | dict.fromkeys(WITH_SHAPES, 2) | {"betainc": 3}


def in_scipy(name, *arguments):
    with np.errstate(all="ignore"):
        if name == "lgamma":  # as in C, where SciPy gives -inf at -inf
            return np.where(np.isinf(*arguments), np.inf, special.gammaln(*arguments))
        if name == "stdtrit":  # SciPy gives +inf at 0
            df, p = arguments
            return np.where((p == 0) & (df > 0), -np.inf, special.stdtrit(df, p))
        twin = {"tgamma": "gamma"}.get(name, re.sub(r"^a(...h)$", r"arc\1", name))
        return (getattr(special, twin, None) or getattr(np, twin))(*arguments)


def mean_of(code, backend="cpu", **changes):
    config = {"model": write_model({"outputs": {"y": "float64"}}, code), "stop": {"max_samples": 1}}
    return run(config, backend, **changes).summary["mean"][0]


@pytest.mark.parametrize("name", NAMES)
def test_error_against_mpmath(name):
    count = 60 if name in WITH_SHAPES else 400
    assert np.less_equal(worst_errors(name, np.float64, count), LIMITS[name]).all()
    assert max(worst_errors(name, np.float32, count // 4)) <= 0.501


@pytest.mark.parametrize("name", NAMES)
def test_edges_follow_scipy(backend, name):
    arguments = np.array(list(itertools.product(EDGES, repeat=ARITY[name]))).T
    found, truth = apply(backend, name, *arguments), in_scipy(name, *arguments)
    for dtype, column in COLUMN.items():
        np.testing.assert_allclose(found[column], truth, rtol=max(1e-13, np.finfo(dtype).eps))


def test_factorials_and_the_roots_of_cubes_are_exact(backend):
    factorials = apply(backend, "tgamma", np.arange(1, 24))["wide"]
    assert factorials.tolist() == [math.factorial(n) for n in range(23)]
    roots = np.arange(-200, 200) * 2.0 ** np.tile([0, -20, 25, 1], 100)
    found = apply(backend, "cbrt", roots * roots * roots)
    assert found["single"].tolist() == found["wide"].tolist() == roots.tolist()


@pytest.mark.parametrize("size", [1e20, 1e100, 1e300])
def test_huge_shapes_reach_their_limits(backend, size):
    z = np.linspace(-30, 5, 36)
    sizes = np.full_like(z, size)
    x = size + z * math.sqrt(size)
    share = 0.5 + z / math.sqrt(8 * size)
    for name, arguments, truth in (
        ("gammainc", (sizes, x), special.ndtr((x - size) / math.sqrt(size))),
        ("betainc", (sizes, sizes, share), special.ndtr((share - 0.5) * math.sqrt(8 * size))),
        ("betainc", (z + 31, sizes, (6 - z) / size), special.gammainc(z + 31, 6 - z)),
        ("stdtr", (sizes, z), special.ndtr(z)),
    ):
        np.testing.assert_allclose(apply(backend, name, *arguments)["wide"], truth, rtol=2e-6)


@pytest.mark.parametrize("name", WITH_SHAPES)
def test_every_loop_converges_inside_the_domain(name):
    found = apply("cpu", name, *inputs(name, np.float64, 50_000))["wide"]
    assert not found.isna().any()
    assert name == "stdtrit" or found.between(0, 1).all()


def test_the_bits_are_pinned(backend):
    # From integers and exact operations, as NumPy's own functions differ between processors.
    def spread(factor, least, octaves):
        words = np.arange(1, 4001) * factor % 1_000_003
        return np.ldexp(1 + words / 1_000_003, least + words % octaves)

    signs = np.tile([1, -1], 2000)
    a, b = spread(7919, -8, 40), spread(104_729, -8, 40)
    z, chance = signs * spread(611_953, -6, 11), spread(15_485_863, -60, 60)
    chance[::2] = spread(15_485_863, -3, 3)[::2]
    x = abs(a + z * np.sqrt(a))
    arguments = dict.fromkeys(NAMES, (z,)) | {
        "lgamma": (signs * a,),
        "tgamma": (6 * z,),
        "ndtri": (np.concatenate([chance, spread(7919, -1070, 1070)]),),
        "gammainc": (a, x),
        "gammaincc": (a, x),
        "betainc": (a, b, x / (x + b)),
        "stdtr": (a, z),
        "stdtrit": (a, chance),
    }
    digest = hashlib.sha256()
    for name, columns in arguments.items():
        found = apply(backend, name, *columns)
        for column in COLUMN.values():
            digest.update(found[column].to_numpy().tobytes())
    assert digest.hexdigest()[:16] == "da7fac60cb193bfd"


def test_fast_math_keeps_the_compilers_own_functions():
    def spelled(name):
        return "".join(f"same &= {name}{f}(x) == __builtin_{name}{f}(x);" for f in ("", "f"))

    checks = "".join(map(spelled, ("lgamma", "tgamma", "cbrt", "asinh", "acosh")))
    code = f"""void sample(const Params&, Sample& s) {{
        bool same = true;
        for (int i = 0; i < 1000; ++i) {{
            double x = 1 + 9 * s.uniform<double>();
            {checks}
            same &= atanh(1 / x) == __builtin_atanh(1 / x);
        }}
        s.out.y = same + ndtr(0);
    }}"""
    assert mean_of(code, math="fast") == 1.5


def test_a_models_own_functions_win_over_the_librarys(backend):
    code = """using namespace std;
    template <class Items> void sort(Items& items) { items[0] = 1; }
    template <class T> void sort(T* first, T*) { first[0][1] = 2; }
    template <class... T> int ndtr(T...) { return 4; }
    template <class Items> int betainc(const Items&) { return 8; }
    double lgamma(double) { return 16; }
    constexpr int stdtr = 32;
    int shuffle(Sample&) { return 64; }
    void sample(const Params&, Sample& s) {
        array<int, 2> rows[1] = {};
        sort(rows[0]);
        sort(rows, rows + 1);
        s.out.y = rows[0][0] + rows[0][1] + ndtr(rows[0]) + betainc(rows[0]) + lgamma(1.0f) + stdtr;
        s.out.y += shuffle(s);
    }"""
    assert mean_of(code, backend) == 127


def test_a_refused_function_names_what_to_use_instead():
    listing = (ROOT / "kernels/include/settled/model/function_names.hpp").read_text()
    advice = dict(re.findall(r'\((\w+), "(.+)"\)', listing))
    assert (advice["normcdf"], advice["rsqrt"]) == ("ndtr(x)", "1 / sqrt(x)")
    # Each piece of advice that is an expression must itself be accepted.
    expressions = [text for text in advice.values() if not re.search(r"\b(a|and|of)\b", text)]
    start = (
        "void sample(const Params&, Sample& s) { double x = .5, y = 2, z = 3, w = 4, p = .5, n = 2;"
    )
    assert np.isfinite(mean_of(start + "".join(f"s.out.y += {e};" for e in expressions) + "}"))
    for name, call in (("normcdf", "normcdf"), ("erfinv", "erfinvf"), ("exp10", "std::exp10")):
        with pytest.raises(SettledError, match=rf"{name} .*: use {re.escape(advice[name])}"):
            mean_of(f"{start} {call}(x); }}")


SORTING = """
struct Keyed { int key, place; };
void sample(const Params& p, Sample& s) {
    float values[200], three[3];
    std::array<Keyed, 40> keyed;
    int count = s.index;
    for (int i = 0; i < count; ++i) values[i] = p.values[i] == 7 ? NAN : p.values[i];
    std::sort(values, values + count);
    for (int i = 0; i < count; ++i) s.emit({0, values[i]});
    if (count) return;
    for (int i = 0; i < 3; ++i) three[i] = p.values[i];
    sort(three, [](float a, float b) { return a > b; });
    for (float value : three) s.emit({1, value});
    sort(three);
    for (float value : three) s.emit({2, value});
    for (int i = 0; i < 40; ++i) keyed[i] = {int(p.values[i]), i};
    sort(keyed, [](Keyed a, Keyed b) { return a.key < b.key; });
    for (Keyed item : keyed) s.emit({3, float(item.place)});
    int comparisons = 0;
    for (int i = 0; i < 200; ++i) values[i] = -i;
    sort(values, values + 200, [&](float a, float b) { return ++comparisons, a < b; });
    s.emit({4, float(comparisons)});
}"""


def test_sort(backend):
    values = np.arange(1, 201) ** 3 % 41 % 20
    declaration = {
        "params": {"values": "float32[]"},
        "event": {"part": "int32", "value": "float32"},
    }
    config = {"model": write_model(declaration, SORTING), "params": {"values": values.tolist()}}
    events = run(config, backend, range={"stop": 201}).events()
    prefixes, falling, rising, places, comparisons = (
        part["value"].to_numpy() for _, part in events.groupby("part")
    )
    with_nans = np.where(values == 7, np.nan, values)
    np.testing.assert_array_equal(
        prefixes, np.concatenate([np.sort(with_nans[:n]) for n in range(201)])
    )
    assert rising.tolist() == falling[::-1].tolist() == sorted(values[:3])
    assert sorted(places) == list(range(40))
    assert values[places.astype(int)].tolist() == sorted(values[:40])
    assert comparisons[0] <= 2 * 200 * math.log2(200)
