import subprocess
import sys
from pathlib import Path

import pytest

from settled import SettledError
from settled.cache import cache_folder
from settled.checks.checker import checker_of
from settled.engines.native.compiling.cxx import build_library
from settled.engines.native.compiling.program import Program
from settled.engines.native.compiling.soundness import check_code
from settled.errors import NodeFault
from settled.studies.resolved import resolve
from support import TESTS
from support.commands import call
from support.files import copy_model, write_model
from support.python_models import write_python
from support.sweeps import run

BOOL = {"outputs": {"y": "bool"}}


def library(model="pi"):
    sweep = resolve({"model": model})
    return build_library(Program.at(sweep.experiment, sweep.points[0]), "release")


def test_an_error_in_an_included_file_points_at_its_line():
    folder = copy_model("ledger", "my models/ledger")
    Path(folder, "parts/centre.hpp").write_text(
        "// first\ninline double centre(float u) { return v; }\n"
    )
    with pytest.raises(SettledError, match=r"my models/ledger/parts/centre\.hpp:2:\d+: error"):
        library(folder)


@pytest.mark.parametrize(
    ("code", "message"),
    [
        (
            "void simple(const Params&, Sample&) {}",
            r"defines void sample\(const Params&, Sample&\)",
        ),
        ("\n#include <vector>", r"model\.hpp:2: <vector> does not exist on a GPU"),
        (
            "bool f();\nvoid sample(const Params&, Sample& s) { s.out.y = f(); }",
            "undefined reference",
        ),
        ('#include "gone.hpp"', r'model\.hpp:1: there is no "gone\.hpp"'),
        (
            (
                "float f(Sample s) { return s.uniform(); }\nvoid sample(const Params&, Sample& s) "
                "{ f(s); }"
            ),
            r"model\.hpp:2.*deleted",
        ),
    ],
)
def test_mistakes_in_a_model_are_explained(code, message):
    with pytest.raises(SettledError, match=message):
        library(write_model(BOOL, code))


@pytest.mark.slow
@pytest.mark.parametrize(
    ("outside", "inside"),
    [
        ("float memory = 0;", ""),
        ("static float memory = 2;", ""),
        ("", "static float memory;"),
        ("", "thread_local float memory;"),
        ("", "auto& memory = *[] { static float memory; return &memory; }();"),
        (
            "template <class T> T& kept() { static T memory; return memory; }",
            "auto& memory = kept<int>();",
        ),
        ("struct Pool { static inline int memory = 1; };", "int& memory = Pool::memory;"),
    ],
)
def test_a_variable_that_outlives_a_sample_is_refused(outside, inside):
    constants = 'const float table[] = {1, 2};\nconst char* const names[] = {"a", "b"};\n'
    body = (
        "static const int more[] = {3, 4}; s.out.y = table[s.below(2)] < *names[s.index % 2] + "
        "more[s.index % 2];"
    )

    def check(outside, inside):
        sweep = resolve(
            {
                "model": write_model(
                    BOOL,
                    (
                        f"{constants}{outside}\nvoid sample(const Params&, Sample& s) "
                        f"{{ {inside} {body} }}"
                    ),
                )
            }
        )
        check_code(Program.at(sweep.experiment, sweep.points[0]))

    check("", "")
    with pytest.raises(SettledError, match="static variable `memory`"):
        check(outside, inside + " ++memory;")


def test_a_model_may_include_a_file_beside_its_folder_and_use_awkward_names():
    Path("common.hpp").write_text("inline float gamma(float x) { return std::min(x, 1.0f); }")
    declaration = {
        "params": {
            name: {"type": "float32", "default": 0.5}
            for name in ("lambda", "stdout", "exp", "y1", "mean")
        },
        "outputs": {"index": "float32"},
    }
    code = (
        '#include "../common.hpp"\nusing namespace std;\nvoid sample(const Params& p, Sample& s) { '
        "s.out.index = gamma(p.lambda + p.stdout * p.exp) * sqrt(p.y1 * p.mean); }"
    )
    summary = run({"model": write_model(declaration, code), "stop": {"max_samples": 5}}).summary
    assert summary[["lambda", "param_mean", "mean"]].to_numpy().tolist() == [[0.5, 0.5, 0.375]]


def test_every_static_value_is_compiled_before_any_job():
    with pytest.raises(SettledError, match=r"(?s)with size=5, .*needs an even size"):
        checker_of(resolve({"model": "ising", "sweep": {"size": [4, 5]}})).check_code()


@pytest.mark.slow
def test_code_is_cached_by_content_and_by_instruction_set(monkeypatch):
    first = library(copy_model("ledger", "a"))
    built = first.stat().st_mtime_ns
    assert library(copy_model("ledger", "b")) == first
    assert first.stat().st_mtime_ns == built
    if "x86" in call("uname", "-m").stdout:
        # The same command, as on a node with an older processor that shares the cache.
        Path("c++").write_text('#!/bin/sh\nexec g++ "$@" -mno-avx2\n')
        Path("c++").chmod(0o755)
        monkeypatch.setenv("PATH", str(Path.cwd()), prepend=":")
        script = "from engines.test_compiling import library; print(library('a'))"
        assert call(
            sys.executable, "-c", script, env={"PYTHONPATH": str(TESTS)}
        ).stdout.strip() != str(first)


@pytest.mark.slow
def test_eight_jobs_compile_into_a_cold_cache_and_a_damaged_entry_is_rebuilt(monkeypatch):
    monkeypatch.setenv("SETTLED_CACHE_DIR", "cold")
    monkeypatch.setenv("PYTHONPATH", str(TESTS))
    script = (
        "from support.sweeps import run; print(run({'model': 'pi', 'stop': {'max_samples': 999}}, "
        "outdir='%d').digest)"
    )
    jobs = [
        subprocess.Popen([sys.executable, "-c", script % i], stdout=subprocess.PIPE)
        for i in range(8)
    ]
    assert len({job.communicate()[0] for job in jobs}) == 1
    assert [job.returncode for job in jobs] == [0] * 8
    (entry,) = Path("cold").iterdir()
    size = entry.stat().st_size
    entry.write_bytes(entry.read_bytes()[:999])
    assert library().stat().st_size == size


def test_an_unwritable_home_falls_back_to_another_cache(monkeypatch):
    Path("home").write_text("a file, so that not even root can make a folder in it")
    monkeypatch.setenv("HOME", str(Path("home").absolute()))
    for name in ("SETTLED_CACHE_DIR", "XDG_CACHE_HOME"):
        monkeypatch.delenv(name, raising=False)
    monkeypatch.setattr("tempfile.tempdir", str(Path.cwd()))
    assert library().parent == cache_folder()
    assert cache_folder().parent == Path.cwd()


def compiler_that_ends_a_build_with(command, monkeypatch):
    script = Path("broken-c++").resolve()
    script.write_text(f'#!/bin/sh\ncase "$*" in *cpu.cpp*) {command};; esac\nexec c++ "$@"\n')
    script.chmod(0o755)
    monkeypatch.setenv("CXX", str(script))


def test_a_compiler_that_is_killed_is_the_machines_fault(monkeypatch):
    compiler_that_ends_a_build_with("kill -TERM $$", monkeypatch)
    with pytest.raises(NodeFault, match="ended by signal 15"):
        library()


def test_the_log_of_a_python_models_failed_build_is_plain_text(monkeypatch):
    compiler_that_ends_a_build_with("echo out of order >&2; exit 1", monkeypatch)
    coin = write_python("def coin(rng):\n    return rng.uniform() < 0.5\n")
    with pytest.raises(SettledError, match="cannot be built") as raised:
        library(coin)
    log = str(raised.value).rpartition("are in ")[2].removesuffix(".")
    assert Path(log).read_bytes() == b"out of order\n"
