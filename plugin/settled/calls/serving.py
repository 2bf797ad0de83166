"""The main program of a caller's process."""

import mmap
import os
import signal
import sys
import time
import traceback
from contextlib import suppress
from multiprocessing.connection import Connection

from settled.calls.messages import Draw, Load, Parcel
from settled.calls.randomness.clocks import set_clocks_ahead
from settled.calls.randomness.streams import Streams
from settled.calls.watch import watched_sampling
from settled.errors import SettledError
from settled.orphans import when_orphaned


def serve(connection: Connection, under_way: memoryview) -> None:
    """Answers each Draw, or says in text what keeps the function from loading."""
    streams = Streams()
    load: Load = connection.recv()
    if load.clock_lead:
        set_clocks_ahead(load.clock_lead)
    sys.path[:0] = load.import_path
    try:
        draw = watched_sampling(load, streams, under_way)
        parcels: dict[str, Parcel] = {}
        while True:
            order: Draw = connection.recv().exchanging(parcels)
            parcels = order.parcels
            connection.send(draw(order))
    except SettledError as error:
        connection.send(str(error))
    except Exception:
        connection.send(traceback.format_exc())


def _end_with_its_programs() -> None:
    os.killpg(0, signal.SIGINT)
    time.sleep(1)  # for the sample to remove its temporary files
    os.killpg(0, signal.SIGKILL)


def main(parent: int, socket: int, shared: int) -> None:
    os.set_inheritable(socket, False)  # or a program that it starts would hide its crash
    when_orphaned(parent, _end_with_its_programs)
    with suppress(EOFError, ConnectionError, KeyboardInterrupt):
        serve(Connection(socket), memoryview(mmap.mmap(shared, 0)).cast("q"))


if __name__ == "__main__":
    main(*map(int, sys.argv[1:]))
