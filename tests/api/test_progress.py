"""What settled.run shows in a terminal and in Jupyter."""

import sys
from pathlib import Path

import pytest
from jupyter_client.manager import run_kernel

import settled
from support.commands import call, on_a_terminal
from support.files import model, write_config
from support.sweeps import drawn

PATIENT = {"model": model("patient"), "stop": {"max_samples": 1e6}}
CALL = "import settled; print(settled.run('config.yaml'))"


@pytest.mark.slow
def test_a_terminal_gets_progress_and_a_pipe_gets_none():
    write_config(PATIENT)
    screen = on_a_terminal([sys.executable, "-c", CALL], held_until="time left")
    assert "0 of 1 chunk done, 1 running" in screen
    write_config(PATIENT, seeds=2)
    assert call(sys.executable, "-c", CALL).stderr == ""


def test_a_notebook_gets_progress_and_an_interrupted_cell_keeps_the_work(monkeypatch):
    for name in ("IPYTHONDIR", "JUPYTER_DATA_DIR"):
        monkeypatch.setenv(name, str(Path(name).absolute()))
    write_config(PATIENT)
    Path("hold").touch()
    shown = []

    def interrupt_once_it_samples(message):
        html = message["content"].get("data", {}).get("text/html", "")
        if "time left" in html and not shown:
            shown.append(html)
            kernel.parent.interrupt_kernel()

    with run_kernel(kernel_name="python3") as kernel:
        reply = kernel.execute_interactive(CALL, output_hook=interrupt_once_it_samples, timeout=120)
        assert reply["content"]["ename"] == "KeyboardInterrupt"
        assert "<progress" in shown[0]
        Path("hold").unlink()
        assert kernel.execute_interactive(CALL, timeout=120)["content"]["status"] == "ok"
    assert (len(settled.load().runs), drawn(settled.load())) == (2, 1e6)
