"""The command of the simulate rule."""

import argparse
import os
import signal
import sys
from pathlib import Path

from settled.errors import SettledError
from settled.jobs.lifeline import STOP_SIGNALS, when_orphaned
from settled.jobs.supervisor import Supervisor
from settled.notes import note
from settled.store.folders import Folders
from settled.store.receipts import write_receipt

TRY_AGAIN = 75  # EX_TEMPFAIL


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("receipt", type=Path)
    parser.add_argument("--threads", type=int, required=True)
    parser.add_argument("--log", type=Path, required=True)
    parser.add_argument("--on-failure", choices=["fail", "defer"], default="fail")
    parser.add_argument("--parent", type=int, default=os.getppid(), help="stop when it ends")
    arguments = parser.parse_args()

    supervisor = Supervisor()
    for number in STOP_SIGNALS:
        signal.signal(number, lambda *_: supervisor.interrupt())
    when_orphaned(arguments.parent, supervisor.interrupt)
    try:
        outcome = supervisor.run(arguments.receipt, arguments.threads, arguments.log)
        if outcome.interrupted:
            return TRY_AGAIN
        if outcome.failures and arguments.on_failure == "defer":
            # A cluster resubmits failed jobs, which cannot help here. The aggregation reports it.
            write_receipt(
                Folders(arguments.receipt.parents[2]), arguments.receipt.stem, [], outcome.failures
            )
            return 0
        return int(bool(outcome.failures))
    except SettledError as error:
        note("error", str(error))
        return 1
    finally:
        supervisor.close()


if __name__ == "__main__":
    sys.exit(main())
