"""The command of the simulate rule."""

import argparse
import signal
import sys
from pathlib import Path

from settled.errors import SettledError
from settled.jobs.supervisor import Supervisor
from settled.jobs.worker import STOP_SIGNALS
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
    arguments = parser.parse_args()

    supervisor = Supervisor()
    for number in STOP_SIGNALS:
        signal.signal(number, lambda *_: supervisor.interrupt())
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
