"""Each compiler, alone, tells the expressions whose draws C++17 orders from the others."""

import shutil

import pytest

from settled.checks.pilot.draw_order import unordered_draws
from settled.checks.pilot.draw_order.proof import in_both_orders
from settled.checks.pilot.trials import Trials
from settled.engines.native.compiling.cxx import find_compiler
from settled.engines.native.compiling.program import Place, Program
from settled.studies.resolved import resolve
from support.files import write_model
from support.sweeps import fresh

DECLARATION = {
    "params": {"chosen": {"type": "int32", "default": 0}},
    "outputs": {"x": "float64"},
    "event": {"a": "float32", "b": "float32"},
    "tallies": {"t": {"shape": [3]}},
}
HELPERS = """
struct Pair { float a, b; };
struct Vec {
    float a = 0, b = 0;
    Vec() = default;
    Vec(float a, float b) : a(a), b(b) {}
    explicit Vec(Sample& s) : a(s.uniform()), b(s.normal()) {}
    Vec& operator+=(const Vec& other) { a += other.a; return *this; }
    float times(float factor) const { return a * factor; }
};
float less(float a, float b) { return a - 2 * b; }
float dot(const Vec& v, Vec w) { return v.a * w.b; }
float later(Sample& s);
float number(Sample& s) { return s.index; }
Pair both(Sample& s) { return {s.uniform(), s.normal()}; }
template <class Draw> float twice(Draw draw) { float first = draw(); return first - draw(); }
struct Face { float tilt = 1; float normal() const { return tilt; } };
struct Die { Sample& s; float operator()() { return s.below(6); } };
#define DRAW s.uniform()
"""
OPEN = [
    "x += less(s.uniform(), s.normal());",
    "x += less(u(), u());",
    "x += less(DRAW, DRAW);",
    "x += max(s.uniform(), s.normal());",
    "x += s.uniform() < s.uniform<double>();",
    "x += s.beta(1, 2) < s.weibull(2);",
    "if (u() < u()) ++x;",
    "x += later(s) - later(s);",
    "x += sqrt(2 * s.exponential()) * cospi(2 * u());",
    "x += Vec(u(), u()).a;",
    "x += dot(Vec(s), Vec(s));",
    "x += twice(u) / s.gamma(2);",
    "x += (u() < 0.5f ? 1 : -1) * s.exponential();",
    "x += counts[s.below(3)] - u();",
    "s.tally.t.add(s.below(3), u());",
    "{ Die roll{s}; x += less(roll(), roll()); }",
    "x += [](auto next) { return next() - next(); }(u);",
    "counts[int(less(u(), u()) > 0)] += 1;",
]
ORDERED = [
    "if (s.uniform() > 0.5f) x += s.normal();",
    "{ float a = u(), b = u(); x += less(a, b); }",
    "{ float a[] = {s.uniform(), s.uniform()}; x += a[0] - a[1]; }",
    "x += s.bernoulli(0.5) && s.bernoulli(0.5); // less(u(), u())",
    "x += u() < 0.5f ? s.normal() : s.exponential();",
    "x += s.gamma(1 + s.uniform());",
    "x += Vec{u(), u()}.a;",
    "s.emit({u(), u()});",
    "counts[s.below(3)] = u();",
    "counts[s.below(3)] += u();",
    "boxed[s.below(3)] += u();",
    "vecs[s.below(3)] += Vec(s);",
    "x += vecs[s.below(3)].times(u());",
    "x += s.bits32() >> s.below(8);",
    "{ auto [a, b] = both(s); x += a - b * u(); }",
    "x += number(s) - u();",
    "x += twice(u);",
    "for (int i = s.below(3); i < 2 + s.below(3); ++i) x += u();",
    "while (u() < 0.5f) x += u();",
    "x += (u(), u());",
    # Only their types tell these from draws.
    "{ Face a, b; x += less(a.normal(), b.normal()); }",
    "x += dot(Vec(1, 2), Vec(3, 4));",
]
# The order of these is open too, and cannot change the result by more than a rounding.
HARMLESS = ["x += u() + u() + u();", "x += u() * u();", "x += max(u(), u());"]


def model_with(statements, folder="model"):
    lines = [
        *HELPERS.splitlines(),
        "void sample(const Params& p, Sample& s) {",
        "auto u = [&] { return s.uniform(); };",
        "float x = 0, counts[3] = {}; std::array<float, 3> boxed{}; Vec vecs[3];",
        *statements,
        "s.out.x = x + counts[0] + boxed[0] + vecs[0].a; }",
        "float later(Sample& s) { return s.normal(); }",
    ]
    return {"model": write_model(DECLARATION, "\n".join(lines), folder)}, lines


@pytest.mark.parametrize("compiler", ["g++", "clang++"])
def test_exactly_the_open_expressions_are_named(compiler, monkeypatch):
    if not shutil.which(compiler):
        pytest.skip(f"needs {compiler}")
    monkeypatch.setenv("CXX", compiler)
    folder = "odd, [name]"
    config, lines = model_with([*ORDERED, *OPEN], folder)
    sweep = resolve(config)
    places = unordered_draws(Program.at(sweep.experiment, sweep.points[0]), find_compiler())
    assert [lines[place.line - 1] for place in places] == OPEN
    assert {place.file for place in places} == {f"{folder}/model.hpp"}


@pytest.mark.slow
def test_the_other_order_gives_other_results_exactly_where_it_matters():
    statements = [*ORDERED, *HARMLESS, *OPEN]
    config, lines = model_with([f"if (p.chosen == {n}) {s}" for n, s in enumerate(statements)])
    chosen = {"chosen": list(range(len(statements)))}
    sweep = resolve(config | {"sweep": chosen, "stop": {"max_samples": 64}})
    everywhere = [Place("model/model.hpp", line) for line in range(len(lines))]
    orders = in_both_orders(Trials(sweep.experiment, sweep.stop, sweep.chunks), everywhere)
    tried = zip(statements, *(order.run() for order in orders), strict=True)
    assert [statement for statement, one, other in tried if one.bits != other.bits] == OPEN


@pytest.mark.gpu
def test_a_gpu_keeps_the_order_where_none_is_warned_of():
    config = model_with(ORDERED)[0] | {"stop": {"max_samples": 1000}}
    assert fresh(config, "gpu").digest == fresh(config, "cpu").digest
