"""Takes all that callers and their programs print, and shows the beginning."""

import os
import threading

from settled.notes import note

_MOST_BYTES = 1000
_MOST_LINES = 8
_PATIENCE_SECONDS = 0.1  # a program that outlives its caller keeps the pipe open
_CUT = "The rest is not shown. A replay shows all that one sample prints."


class Printed:
    def __init__(self) -> None:
        source, self.sink = os.pipe()
        self._beginning, self._shown, self._is_cut = b"", 0, False
        self._reader = threading.Thread(target=self._drain, args=[source], daemon=True)
        self._reader.start()

    def show_news(self) -> None:
        if self._is_cut:
            return
        text = self._beginning
        lines = text[:_MOST_BYTES].decode(errors="replace").expandtabs().splitlines()
        news = [
            f"  {''.join(filter(str.isprintable, x))}" for x in lines[self._shown : _MOST_LINES]
        ]
        self._shown, self._is_cut = len(lines), len(text) > _MOST_BYTES or len(lines) > _MOST_LINES
        if news or self._is_cut:
            note("advice", "\n".join(["the function prints:", *news, *[_CUT] * self._is_cut]))

    def close(self) -> None:
        """After the callers have ended."""
        os.close(self.sink)
        self._reader.join(_PATIENCE_SECONDS)
        self.show_news()

    def _drain(self, source: int) -> None:
        with open(source, "rb", buffering=0) as pipe:
            while text := pipe.read(1 << 16):
                if len(self._beginning) <= _MOST_BYTES:
                    self._beginning += text
