"""Takes all that callers and their programs print, and shows the beginning."""

import os
import threading

from settled.notes import note

_MOST_BYTES = 1000
_MOST_LINES = 8
_PATIENCE_SECONDS = 0.1  # a program that outlives its caller keeps the pipe open


class Printed:
    def __init__(self) -> None:
        source, self.sink = os.pipe()
        self._beginning, self._is_shown = b"", False
        self._reader = threading.Thread(target=self._drain, args=[source], daemon=True)
        self._reader.start()

    def show_if_long(self) -> None:
        if len(self._beginning) > _MOST_BYTES or self._beginning.count(b"\n") > _MOST_LINES:
            self._show("Only the beginning is shown. A replay shows all that one sample prints.")

    def close(self) -> None:
        """After the callers have ended."""
        os.close(self.sink)
        self._reader.join(_PATIENCE_SECONDS)
        self.show_if_long()
        self._show()

    def _drain(self, source: int) -> None:
        with open(source, "rb", buffering=0) as pipe:
            while text := pipe.read(1 << 16):
                if len(self._beginning) <= _MOST_BYTES:
                    self._beginning += text

    def _show(self, *remarks: str) -> None:
        text = self._beginning[:_MOST_BYTES].decode(errors="replace")
        if text.strip() and not self._is_shown:
            lines = ("".join(filter(str.isprintable, x.expandtabs())) for x in text.splitlines())
            shown = [f"  {line}" for line in lines][:_MOST_LINES]
            note("info", "\n".join(["the function prints:", *shown, *remarks]))
            self._is_shown = True
