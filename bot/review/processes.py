"""Worker processes that inherit their work by forking, since snapshots and rules cannot be pickled."""

import multiprocessing
import os
import signal
import threading
from collections.abc import Callable, Sequence
from concurrent.futures import Future, ProcessPoolExecutor
from typing import Any, Generic, Self, TypeVar

Item = TypeVar("Item")
Result = TypeVar("Result")

_inherited: list[Callable[[Any], Any]] = []


class ForkedPool(Generic[Item, Result]):
    def __init__(self, work: Callable[[Item], Result], jobs: int) -> None:
        self._pool = ProcessPoolExecutor(jobs, multiprocessing.get_context("fork"), _start_worker, (work,))

    def __enter__(self) -> Self:
        return self

    def __exit__(self, failure: object, *_: object) -> None:
        if failure:
            for worker in multiprocessing.active_children():
                worker.kill()
        self._pool.shutdown(cancel_futures=True)

    def submit(self, item: Item) -> Future[Result]:
        return self._pool.submit(_work_on, item)

    def map(self, items: Sequence[Item]) -> list[Result]:
        return list(self._pool.map(_work_on, items, chunksize=1 + len(items) // 500))


def _start_worker(work: Callable[[Any], Any]) -> None:
    _inherited[:] = [work]
    signal.signal(signal.SIGINT, signal.SIG_IGN)
    threading.Thread(target=_exit_with_parent, daemon=True).start()


def _exit_with_parent() -> None:
    """A worker would otherwise wait for ever after its parent was killed."""
    if parent := multiprocessing.parent_process():
        parent.join()
        os._exit(1)


def _work_on(item: Any) -> Any:
    return _inherited[0](item)
