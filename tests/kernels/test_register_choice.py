"""A kernel's registers are chosen from its spills, whatever NVRTC has cached."""

import sys
from dataclasses import replace

import pytest

from settled.engines.native.compiling import nvrtc
from settled.engines.native.compiling.nvrtc_library import nvrtc_for
from settled.engines.native.compiling.program import Program
from settled.errors import NodeFault
from settled.studies.resolved import resolve
from support.files import write_model
from support.sweeps import warm_backend

pytestmark = pytest.mark.skipif(sys.platform != "linux", reason="NVRTC is for Linux")


def crowded_program():
    """Its 60 doubles do not fit in 64 registers."""
    code = """void sample(const Params& p, Sample& s) {
        double x[60];
        _Pragma("unroll") for (double& each : x) each = s.uniform();
        for (int step = 0; step < p.n; ++step) {
            _Pragma("unroll") for (int i = 0; i < 60; ++i) x[i] = fma(x[i], x[(i + 1) % 60], 0.1);
        }
        s.out.y = x[0];
    }"""
    declaration = {"params": {"n": {"type": "int32", "default": 3}}, "outputs": {"y": "float64"}}
    sweep = resolve({"model": write_model(declaration, code)})
    return Program.at(sweep.experiment, sweep.points[0])


@pytest.mark.parametrize(("version", "off"), [((12, 8), False), ((12, 9), True), ((13, 0), True)])
def test_the_cache_is_turned_off_and_a_blank_log_is_refused(version, off, monkeypatch):
    given = []

    def compile_silently(_, program, options):
        given.extend(options)
        return nvrtc._Built(b"", b"", "")

    library = replace(nvrtc_for(90), major=version[0], minor=version[1])
    monkeypatch.setenv("SETTLED_CACHE_DIR", "cache")
    monkeypatch.setattr(nvrtc, "nvrtc_for", lambda *_: library)
    monkeypatch.setattr(nvrtc, "_compile", compile_silently)
    with pytest.raises(NodeFault, match="does not report the kernel's spills"):
        nvrtc.build_cubin(crowded_program(), 90, 227 << 10)
    assert ("--no-cache" in given) == off


@pytest.mark.gpu
def test_a_warm_cache_in_the_driver_changes_no_choice(monkeypatch):
    backend, program, compile_once = warm_backend("gpu"), crowded_program(), nvrtc._compile
    backend.free_bytes()  # NVRTC caches only once the driver has started
    limits = []

    def compile_when_warm(library, program, options):
        compile_once(library, program, [each for each in options if each != "--no-cache"])
        compile_once(library, program, options)
        limits.extend(each for each in options if "REGISTERS" in each)
        return compile_once(library, program, options)

    monkeypatch.setenv("SETTLED_CACHE_DIR", "cache")
    monkeypatch.setattr(nvrtc, "_compile", compile_when_warm)
    backend.build_code(program)
    assert limits[0] == "-DSETTLED_REGISTERS=64"
    assert limits[-1] in ("-DSETTLED_REGISTERS=128", "-DSETTLED_REGISTERS=255")
