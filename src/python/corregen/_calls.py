"""Calls that call back into Python, made so that Ctrl-C stops them.

ctypes drops an exception that leaves a callback, and a signal handler would raise its own there
before any `try` begins. But handlers run only on the main thread. So that thread hands the call to
another and waits, and when it is interrupted the call's next callback stops it.
"""

import threading
from collections.abc import Callable
from concurrent.futures import Future, wait
from ctypes import byref
from queue import SimpleQueue
from typing import Any, TypeVar

from tqdm.auto import tqdm  # type: ignore

from corregen._abi import Progress, Status, Watcher, library
from corregen._errors import check

Result = TypeVar("Result")
ProgressQueue = SimpleQueue[tuple[str, float] | None]  # a stage and its share done; None at the end

# A call that has not stopped by then is left to end by itself. It holds all the memory it uses.
SECONDS_TO_STOP = 0.8


class Call:
    """One piece of work in the library, with its callbacks."""

    def __init__(self) -> None:
        self._failure: BaseException | None = None
        self._callbacks: list[Any] = []
        self._progress = ProgressQueue()

    def callback(self, prototype: Any, function: Callable[..., object]) -> Any:
        """`function` as a C callback without its user pointer. What it raises, `run` raises."""

        def guarded(_user: int, *arguments: Any) -> int:
            try:
                if self._failure is None:
                    function(*arguments)
            except BaseException as failure:
                self._failure = failure
            return Status.OK if self._failure is None else Status.STOPPED

        self._callbacks.append(prototype(guarded))
        return self._callbacks[-1]

    def run(self, work: Callable[[], Result], verbose: bool = False) -> Result:
        outcome: Future[Result] = Future()

        def settle() -> None:
            try:
                outcome.set_result(work())
            except BaseException as failure:
                outcome.set_exception(self._failure or failure)
            self._progress.put(None)

        if not verbose and threading.current_thread() is not threading.main_thread():
            settle()
            return outcome.result()
        try:
            threading.Thread(target=settle, name="corregen").start()
            if verbose:
                _draw_bar(self._progress)
            return outcome.result()
        except BaseException as failure:
            self._failure = failure
            wait([outcome], SECONDS_TO_STOP)
            raise

    def run_watched(self, settings: object, verbose: bool, work: Callable[[], Result]) -> Result:
        """Runs `work`, which passes `settings` to the library, with a progress bar if `verbose`."""

        def report(stage: bytes, done: float) -> None:
            if verbose:
                self._progress.put((stage.decode(), done))

        watcher = Watcher(progress=self.callback(Progress, report))
        check(library.corregen_settings_watch(settings, byref(watcher)))
        return self.run(work, verbose)


class Bar(tqdm):  # type: ignore[misc]
    def refresh(self, *_: object, **__: object) -> None:
        """tqdm's own keeps its lock if Ctrl-C comes while it draws, and Python then never exits."""
        with self.get_lock():
            super().refresh(nolock=True)


def _draw_bar(progress: ProgressQueue) -> None:
    layout = "{l_bar}{bar}| {elapsed}<{remaining}"
    with Bar(total=1, miniters=0, leave=False, bar_format=layout) as bar:
        shown = None
        while report := progress.get():
            stage, done = report
            if stage != shown:
                shown = stage
                bar.set_description(stage, refresh=False)
                bar.reset()
            bar.update(done - bar.n)
