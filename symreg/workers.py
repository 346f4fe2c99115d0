"""Warm worker processes, so that a runaway computation can be stopped at a deadline.

loky starts each as a fresh interpreter that does not import the main module, so a script needs no main guard.
Each has a pipe of its own: in a shared executor, killing one worker would break all the others.
"""

import os
from collections import deque
from collections.abc import Callable
from contextlib import suppress
from multiprocessing import Pipe
from multiprocessing.connection import Connection
from threading import Lock, Semaphore, Thread
from traceback import format_exc
from typing import Any, Self, TypeVar

from loky import cpu_count
from loky.backend import get_context
from loky.backend.reduction import dumps

from symreg.wording import SymregError

__all__ = ["Overdue", "Workers", "cpu_count"]

Result = TypeVar("Result")


class Overdue(Exception):
    """A call passed its deadline, or its worker died."""


class Workers:
    """A pool that any number of threads may use. Calls go by cloudpickle, and results by pickle.

    Every worker, a replacement too, first calls `prepare`, which has no deadline.
    """

    def __init__(self, count: int, prepare: Callable[[], object] | None = None) -> None:
        self._prepare = prepare
        self._lock = Lock()
        self._is_closed = False
        self._all = [_Worker(prepare) for _ in range(count)]
        self._idle = deque(self._all)  # from the coldest to the warmest, which is the last used
        self._vacancies = Semaphore(count)

    def run(self, function: Callable[..., Result], *args: object, seconds: float) -> Result:
        """The result of a call, or its exception. The clock starts when a ready worker takes it."""
        with self._vacancies:
            worker = self._idle.pop()
            try:
                if not worker.is_alive():
                    worker = self._replace(worker)
                try:
                    result, error = worker.call(function, args, seconds)
                except BaseException:  # after an interrupt too, its late reply would answer the next call
                    worker = self._replace(worker)
                    raise
            finally:
                (self._idle.append if worker.is_ready else self._idle.appendleft)(worker)
        if error:
            raise error
        return result  # type: ignore[no-any-return]

    def close(self) -> None:
        """Calls under way raise `Overdue`."""
        with self._lock:
            self._is_closed = True
            for worker in self._all:
                worker.stop()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def _replace(self, worker: "_Worker") -> "_Worker":
        with self._lock:
            worker.stop()
            if self._is_closed:
                return worker
            self._all[self._all.index(worker)] = fresh = _Worker(self._prepare)
            return fresh


class _Worker:
    def __init__(self, prepare: Callable[[], object] | None) -> None:
        self.pipe, far_end = Pipe()
        watched, self.lifeline = Pipe(duplex=False)
        self.process = get_context("loky").Process(target=_serve, args=(far_end, watched), daemon=True)
        self.process.start()
        far_end.close()
        watched.close()
        self.is_ready = False
        # `prepare` may be larger than a pipe holds, and the workers should start side by side.
        self.greeting = Thread(target=self._send, args=(prepare or int,), daemon=True)
        self.greeting.start()

    def is_alive(self) -> bool:
        return bool(self.process.is_alive())

    def call(self, function: object, args: tuple[object, ...], seconds: float) -> tuple[Any, Any]:
        try:
            if not self.is_ready:
                self.greeting.join()
                if error := self.pipe.recv()[1]:
                    raise error
                self.is_ready = True
            self.pipe.send_bytes(dumps((function, args)))
            if self.pipe.poll(seconds):
                return self.pipe.recv()  # type: ignore[no-any-return]
        except (EOFError, OSError) as error:
            raise Overdue from error
        raise Overdue

    def stop(self) -> None:
        self.process.terminate()
        self.process.join()

    def _send(self, prepare: Callable[[], object]) -> None:
        try:
            self.pipe.send_bytes(dumps((_quietly, (prepare,))))
        except OSError:
            return  # the first call finds that the worker is gone
        except Exception:
            self.process.terminate()  # or that call would wait for ever
            raise


def _quietly(prepare: Callable[[], object]) -> None:
    prepare()


def _serve(pipe: Connection, lifeline: Connection) -> None:
    Thread(target=_follow_parent, args=(lifeline,), daemon=True).start()
    with suppress(EOFError, OSError, KeyboardInterrupt):
        while True:
            function, args = pipe.recv()
            try:
                pipe.send((function(*args), None))
            except SymregError as error:
                pipe.send((None, error))
            except Exception:
                pipe.send((None, RuntimeError(format_exc())))


def _follow_parent(lifeline: Connection) -> None:
    """Nothing is ever sent down this pipe: it ends when the parent does, even one that was killed."""
    with suppress(EOFError, OSError):
        lifeline.recv()
    os._exit(1)
