"""The process that runs model code."""

from settled.imports import keep_out_pandas
from settled.running.workers.lifeline import Lifeline
from settled.running.workers.serving import Send, Service, serve


def _open_session(lifeline: Lifeline, send: Send) -> Service:
    keep_out_pandas()
    from settled.running.workers.session import Session

    return Session(lifeline, send)


if __name__ == "__main__":
    serve(_open_session)
