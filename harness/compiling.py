"""Watches Numba compile, so that compiling is on nobody's clock, and explains its errors."""

import linecache
import re
import threading
import time
import traceback
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from pathlib import Path
from typing import Any

from numba.core import event, ir

from harness import sources
from harness.errors import CompileError

# Called with None when this thread starts to compile, and with the seconds taken when it ends.
Observer = Callable[[float | None], None]
observers: ContextVar[tuple[Observer, ...]] = ContextVar("observers", default=())

_PLACE = re.compile(r'File "(.+)", line (\d+)|During: .* at (.+) \((\d+)\)')
_NOISE = re.compile(r"\x1b\[[\d;]*m|Failed in \w+ mode pipeline \(.*\)|harness_plugin_[0-9a-f]+\.")
_VERSION = re.compile(r"_(?:[0-9a-f]{16}|unsaved\d+)")


class _Depth(threading.local):
    depth, since = 0, 0.0


class _Listener(event.Listener):  # type: ignore[misc]
    nested = _Depth()

    def on_start(self, _: Any) -> None:
        self.nested.depth += 1
        if self.nested.depth == 1:
            self.nested.since = time.perf_counter()
            for observer in observers.get():
                observer(None)

    def on_end(self, _: Any) -> None:
        self.nested.depth -= 1
        if self.nested.depth == 0:
            for observer in observers.get():
                observer(time.perf_counter() - self.nested.since)


event.register("numba:compiler_lock", _Listener())


@contextmanager
def explained(cls: type, method: str) -> Iterator[None]:
    """Turn a failure to compile this kernel into a short CompileError with its file and line."""
    try:
        yield
    except Exception as error:
        function = getattr(member := getattr(cls, method), "function", member)
        code = getattr(function, "__code__", None)
        fallback = code and (code.co_filename, code.co_firstlineno)
        reason = explain(error, fallback)
        raise CompileError(f"{cls.__name__}.{method} does not compile: {reason}", cls) from error


def explain(error: BaseException, fallback: tuple[str, int] | None = None) -> str:
    """Numba's complaint, and the innermost line outside the libraries that it arose from."""
    text = _VERSION.sub("", _NOISE.sub("", str(error)))
    places = [(a or c, int(b or d)) for a, b, c, d in _PLACE.findall(text)] or _places_in_frames(
        error
    )
    places = [(str(Path(file).resolve()), line) for file, line in places if Path(file).is_file()]
    theirs = [place for place in places if not sources.is_toolchain(Path(place[0]))]
    complaint = re.split(r"\n\s*(?:File \"|During: |There are \d+ candidate)", text.strip())[0]
    complaint = " ".join(complaint.split())
    if place := next(iter(theirs), fallback):
        linecache.checkcache(place[0])
        return f"{complaint}\n  {place[0]}, line {place[1]}: {linecache.getline(*place).strip()}"
    return complaint


def _places_in_frames(error: BaseException) -> list[tuple[str, int]]:
    """For an error that Numba let pass unlabelled: the statements that it was working on."""
    frames = [frame for frame, _ in traceback.walk_tb(error.__traceback__)]
    values = [value for frame in reversed(frames) for value in frame.f_locals.values()]
    ours = (value for value in values if type(value).__module__.startswith("numba."))
    places = (getattr(value, "loc", None) for value in ours)
    return [(place.filename, place.line) for place in places if isinstance(place, ir.Loc)]
