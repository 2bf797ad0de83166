"""The command of every rule, for the executors that start a process for each job."""

import argparse
import os
import signal
import sys
from pathlib import Path
from typing import get_args

from settled.errors import NodeFault
from settled.notes import note
from settled.orphans import when_orphaned
from settled.running.workers.lifeline import heeded_signals
from settled.running.workers.pool import Pool
from settled.running.workers.supervisor import Supervisor
from settled.running.workers.task import Step, Task
from settled.store.bookkeeping.receipts import write_receipt

TRY_AGAIN = 75  # EX_TEMPFAIL


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("step", choices=get_args(Step))
    parser.add_argument("outputs", nargs="+")
    for name in ("--plan", "--log"):
        parser.add_argument(name, required=True)
    parser.add_argument("--threads", type=int, default=1)
    parser.add_argument("--defer-failures", action="store_true")
    parser.add_argument("--parent", type=int, default=os.getppid(), help="stop when it ends")
    given = parser.parse_args()
    task = Task.of_rule(given.step, given.plan, given.outputs[0], given.log, given.threads)

    supervisor = Supervisor(pool := Pool())
    for number in heeded_signals():
        signal.signal(number, lambda *_: supervisor.interrupt())
    when_orphaned(given.parent, supervisor.interrupt)
    outcome = supervisor.run(task)
    pool.close()
    if outcome.interrupted or outcome.node_fault:
        return TRY_AGAIN
    if outcome.failures and given.defer_failures:
        # A cluster resubmits failed jobs, which cannot help here. The aggregation reports it.
        try:
            write_receipt(Path(task.plan), task.job, [], outcome.failures)
        except NodeFault as fault:
            note("error", str(fault))
            return TRY_AGAIN
        return 0
    return int(bool(outcome.failures))


if __name__ == "__main__":
    sys.exit(main())
