"""An index outside an array parameter fails its chunk, in every form."""

import pytest

from settled import SettledError
from support.files import write_model
from support.sweeps import fresh, run

DECLARATION = {"params": {"a": "float32[]", "m": "int32[][]"}, "outputs": {"y": "float64"}}
CONFIG = {"params": {"a": [1, 2, 3], "m": [[1, 2], [3, 4]]}, "stop": {"max_samples": 3000}}
STRAY = "p.a[({0}.index >= 1234 && {0}.index % 7 == 2 && {1}) * 3]"
FORMS = {
    "sample": f"void sample(const Params& p, Sample& s) {{ s.out.y = {STRAY.format('s', 1)}; }}",
    "step": f"""
        struct State {{ int left; }};
        State start(const Params&, Sample& s) {{ return {{1 + int(s.below(9))}}; }}
        bool step(const Params& p, State& state, Sample& s) {{
            s.out.y += {STRAY.format("s", "state.left == 1")};
            return --state.left > 0;
        }}""",
    "team": f"""
        struct Workspace {{ float x[100]; }};
        void sample(const Params& p, Workspace& w, Team& t) {{
            t.for_each(100, [&](int i) {{ w.x[i] = i; }});
            t.out.y = t.sum(100, [&](int i) {{ return {STRAY.format("t", "i == 77")}; }});
        }}""",
    "queue": """
        constexpr int tasks = 3;
        struct Workspace { bool bad; float x[3]; };
        void set_up(const Params&, Workspace& w, Grid& g) {
            g.once([&] { w.bad = g.index >= 1234 && g.index % 7 == 2; });
        }
        bool starts_queued(const Params&, const Workspace&, int) { return true; }
        void update(const Params& p, Workspace& w, Task& task) {
            task.for_each(1, [&](int) { w.x[task.index] = p.a[task.index + w.bad]; });
        }
        void read_out(const Params&, const Workspace& w, Grid& g) { g.out.y = w.x[0]; }""",
}


def one_line(statement, **declared):
    code = f"void sample(const Params& p, Sample& s) {{ {statement} }}"
    return CONFIG | {"model": write_model(DECLARATION | declared, code)}


@pytest.mark.slow
@pytest.mark.parametrize("form", FORMS)
def test_the_array_the_index_and_the_first_sample_are_named(form, backend):
    folder = write_model(DECLARATION | {"form": form}, FORMS[form])
    with pytest.raises(SettledError, match=r"sample 1234: index 3 is outside .* `a` has size 3"):
        run(CONFIG, backend, model=folder)
    assert len(run(CONFIG, backend, model=folder, params={"a": [1, 2, 3, 4]}).summary) == 1


@pytest.mark.slow
@pytest.mark.parametrize(
    ("statement", "message"),
    [
        ("int i = 0; while (p.a[i] < 9) ++i; s.out.y = i;", "sample 0: index 3 is outside"),
        ("s.out.y = p.m(0, s.index == 5 ? 2 : 1);", "sample 5: index 2 is outside axis 1 .* `m`"),
        ("s.out.y = p.m(-1, 0);", "index -1 is outside axis 0"),
        ("s.out.y = s.choice(p.a, 4);", "index 3 is outside .* `a`"),
    ],
)
def test_every_way_to_index_is_checked(statement, message, backend):
    with pytest.raises(SettledError, match=message):
        run(one_line(statement), backend)


def test_the_other_chunks_of_a_pack_finish(backend):
    config = one_line("s.out.y = p.a[s.below(3)];") | {"params": {"m": [[1]]}}
    arrays = [[2, 4, 6], [2, 4], [3, 5, 7]]
    with pytest.raises(SettledError) as failure:
        run(config, backend, sweep={"a": arrays}, execution={"chunks_per_job": 3})
    assert str(failure.value).count("failed") == 1
    config["sweep"] = {"a": arrays[::2]}
    results = run(config, backend)
    assert len(results.runs) == 2
    assert results.digest == fresh(config).digest


def test_leaving_the_checks_out_keeps_the_stored_work(backend):
    statement = "s.out.y = p.a[s.below(3)];"
    checked = run(one_line(statement), backend)
    assert run(one_line(statement, checked=False), backend).runs.equals(checked.runs)
    assert fresh(one_line(statement, checked=False), backend).digest == checked.digest
