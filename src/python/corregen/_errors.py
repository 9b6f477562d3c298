"""The library's statuses as built-in exceptions, and its warnings as Python's."""

import inspect
import warnings
from collections.abc import Iterator
from contextlib import contextmanager
from ctypes import byref

from corregen import _abi
from corregen._abi import Listener, Status, Warn, library

EXCEPTIONS: dict[int, type[Exception]] = {
    Status.ERROR_ARGUMENT: ValueError,
    Status.ERROR_SETTING: ValueError,
    Status.ERROR_DATA: ValueError,
    Status.ERROR_LIMIT: ValueError,
    Status.ERROR_FORMAT: ValueError,
    Status.ERROR_MEMORY: MemoryError,
    Status.ERROR_NUMERIC: FloatingPointError,
    Status.ERROR_IO: OSError,
}
PASSED_MODULES = ("corregen.", "sklearn.", "contextlib")


class CorreGenWarning(UserWarning):
    """An assumption about the input, or a doubt about a result, that should be checked."""

    code = ""
    """Its kind, such as "no_link"."""


def check(status: int) -> None:
    """Must run on the thread that made the call, which holds the message."""
    if status != Status.OK:
        message = library.corregen_last_error().decode(errors="replace")
        raise EXCEPTIONS.get(status, RuntimeError)(message)


@contextmanager
def listener(log: list[str] | None = None) -> Iterator[object]:
    """For a call to the library. Its warnings come afterwards, as they may be set to raise."""
    heard: list[CorreGenWarning] = []

    def hear(_user: int, address: int) -> int:
        notice = _abi.Warning.from_address(address)
        heard.append(CorreGenWarning(notice.text.decode(errors="replace")))
        heard[-1].code = library.corregen_warning_name(notice.code).decode()
        return Status.OK

    yield byref(Listener(warn=Warn(hear)))
    if log is not None:
        log.extend(map(str, heard))
    for warning in heard:
        _warn(warning)


def _warn(warning: CorreGenWarning) -> None:
    """Attributes it to the line that called the package."""
    frame, level = inspect.currentframe(), 1
    while frame and frame.f_globals.get("__name__", "").startswith(PASSED_MODULES):
        frame, level = frame.f_back, level + 1
    warnings.warn(warning, stacklevel=level)
