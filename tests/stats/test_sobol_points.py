"""The points themselves, and the draws that are made of them."""

import numpy as np
import pytest
from scipy import special, stats

from settled.engines.native.sobol_points import DIMENSIONS, sobol_table
from settled.studies.resolved import resolve
from support import reference
from support.files import model, write_model
from support.python_models import assert_agrees_with_cpython, replayer_of
from support.sweeps import run

WORDS = {
    "params": {"skipped": "int32"},
    "sampler": "sobol",
    "event": dict.fromkeys("abc", "uint32"),
}
EMITTING = """
void sample(const Params& p, Sample& s) {
    uint32_t a = s.bits32();
    s.gamma(0.5);
    s.poisson(100);
    s.binomial(1000, 0.5);
    uint32_t b = s.bits64() >> 32;
    for (int i = 0; i < p.skipped; ++i) s.normal<double>();
    s.emit({a, b, s.bits32()});
}"""


def scipys(dimensions, count, first=0):
    engine = stats.qmc.Sobol(dimensions, scramble=False, bits=32)
    return (engine.random(first + count)[first:] * 2**32).astype(np.uint64)


def emitted(config, backend="cpu"):
    """By replicate, point and field; and the chunk's key."""
    events, sweep = run(config, backend).events(), resolve(config)
    seats = [sweep.experiment.layout.seat(sample) for sample in events["sample"].tolist()]
    fields = events.iloc[:, events.columns.get_loc("sample") + 1 :].to_numpy()
    fields = fields.astype(np.uint64) if fields.dtype == np.uint32 else fields
    ordered = fields[np.lexsort(np.transpose(seats)[::-1])]
    return ordered.reshape(32, -1, fields.shape[1]), sweep.chunks[0].stream


def test_the_unscrambled_points_are_scipys():
    def ours(indices):
        rows = (sobol_table()[byte, indices >> 8 * byte & 255] for byte in range(4))
        return reference.reversed_bits(np.bitwise_xor.reduce([*rows]).astype(np.uint64))

    assert (ours(np.arange(1024)) == scipys(DIMENSIONS, 1024)).all()
    # In Gray's order, each point at 2^k - 1 is one direction number.
    directions = stats.qmc.Sobol(DIMENSIONS, scramble=False, bits=32)._sv.T
    assert (ours((2 << np.arange(32)) - 1) == directions).all()


@pytest.mark.slow
@pytest.mark.parametrize("form", ["sample", "step"])
def test_each_draw_takes_the_next_dimension_of_scipys_scrambled_point(form, backend):
    stepped = EMITTING.replace("void sample", "void body") + (
        "struct State { int step; };\n"
        "State start(const Params&, Sample&) { return {0}; }\n"
        "bool step(const Params& p, State& state, Sample& s) {"
        "  if (state.step++ == 1) body(p, s); return state.step < 3; }"
    )
    folder = write_model(WORDS | {"form": form}, EMITTING if form == "sample" else stepped)
    config = {"model": folder, "params": {"skipped": 38}, "stop": {"max_samples": 2**19}}
    found, key = emitted(config, backend)
    points = scipys(41, 2**14)
    for replicate in (0, 13, 31):
        assert (
            found[replicate] == reference.scrambled(points, key, replicate)[:, [0, 1, 40]]
        ).all()


def test_scrambled_points_keep_their_strata_up_to_the_last_dimension():
    config = {"model": write_model(WORDS, EMITTING), "stop": {"max_samples": 32 * 256}}
    last, beyond = (emitted(config | {"params": {"skipped": n}})[0] for n in (1021, 1022))
    for words in last:
        assert sorted(words[:, 2] >> 24) == list(range(256))
        for bits in range(9):  # every box of area 1 / 256 has one point
            boxes = zip(
                words[:, 0] // 2 ** (32 - bits), words[:, 1] // 2 ** (24 + bits), strict=True
            )
            assert len(set(boxes)) == 256
    assert len({tuple(words[:, 0]) for words in last}) == 32
    assert len(set(beyond[0, :, 2] >> 24)) < 200
    assert stats.kstest(beyond[..., 2].ravel() / 2**32, "uniform").pvalue > 0.01


def test_draws_go_through_the_inverse_distribution_function():
    code = """void sample(const Params&, Sample& s) {
        s.emit({s.normal(), s.normal<double>(), s.exponential<double>(), double(s.poisson(4))});
    }"""
    declaration = {"sampler": "sobol", "event": dict.fromkeys("abcd", "float64")}
    found, key = emitted({"model": write_model(declaration, code), "stop": {"max_samples": 2**14}})
    u = (reference.scrambled(scipys(4, 512), key, 7) + 0.5) / 2**32
    expected = [-special.ndtri(u[:, 0]), special.ndtri(u[:, 1]), -np.log(u[:, 2])]
    expected.append(stats.poisson.ppf(u[:, 3], 4))
    np.testing.assert_allclose(found[7].T, expected, atol=2e-5)


@pytest.mark.slow
@pytest.mark.parametrize("sampler", ["random", "sobol"])
def test_a_path_has_the_covariances_of_brownian_motion(sampler):
    code = """void sample(const Params& p, Sample& s) {
        float path[70];
        s.brownian(path, p.n);
        int picks[] = {0, p.n / 3, (p.n - 1) * 4 / 5, max(p.n - 2, 0), p.n - 1};
        for (int i = 0; i < 25; ++i) s.out.product[i] = path[picks[i / 5]] * path[picks[i % 5]];
    }"""
    outputs = {"product": {"type": "float32", "shape": [25]}}
    folder = write_model({"params": {"n": "int32"}, "outputs": outputs}, code)
    sizes = [1, 2, 3, 7, 8, 13, 64, 70]
    config = {"model": folder, "sampler": sampler, "sweep": {"n": sizes}}
    for n, rows in run(config, stop={"max_samples": 2**16}).summary.groupby("n"):
        times = (np.array([0, n // 3, (n - 1) * 4 // 5, max(n - 2, 0), n - 1]) + 1) / n
        errors = rows["mean"] - np.minimum.outer(times, times).ravel()
        assert (abs(errors) < 2.5 * (rows["ci_high"] - rows["mean"])).all()


@pytest.mark.slow
def test_both_languages_build_the_same_path():
    def path(rng, n: int):
        return rng.brownian(n)

    code = "void sample(const Params& p, Sample& s) { s.brownian(s.out.value); }"
    declared = {"n": {"type": "int64", "static": True}}
    outputs = {"value": {"type": "float64", "shape": ["n"]}}
    folder = write_model({"params": declared, "outputs": outputs}, code)
    for n in (1, 6, 16, 21):
        config = {"params": {"n": n}, "sampler": "sobol", "common_random_numbers": True}
        ours, theirs = (
            replayer_of(m, **config).in_kernel(99).trace.outputs for m in (path, folder)
        )
        assert ours == pytest.approx(theirs, rel=1e-12)
        assert len(ours) == n


def test_a_replay_gives_cpython_the_points():
    assert_agrees_with_cpython(model("in_python.py:bridged"), sampler="sobol")
