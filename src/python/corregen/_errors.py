"""The library's statuses as built-in exceptions, and the package's warnings."""

import inspect
import warnings

from corregen._abi import Status, library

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


class CorreGenWarning(UserWarning):
    """An assumption about the input, or a doubt about a result, that should be checked."""


def check(status: int) -> None:
    """Must run on the thread that made the call, which holds the message."""
    if status != Status.OK:
        message = library.corregen_last_error().decode(errors="replace")
        raise EXCEPTIONS.get(status, RuntimeError)(message)


def warn(message: str) -> None:
    """Attributes the warning to the line that called the package."""
    frame, level = inspect.currentframe(), 1
    while frame and frame.f_globals.get("__name__", "").startswith(("corregen.", "sklearn.")):
        frame, level = frame.f_back, level + 1
    warnings.warn(message, CorreGenWarning, stacklevel=level)
