"""Where tasks run: in processes on this machine, or on the service's workers."""

from collections.abc import Callable, Iterator
from concurrent.futures import FIRST_COMPLETED, Future, wait
from concurrent.futures.process import BrokenProcessPool
from typing import Protocol

from bot.history.tasks import Task
from bot.render.json_report import Json
from bot.review.processes import ForkedPool

Ended = tuple[Task, Json | Exception]


class Workers(Protocol):
    def run(self, tasks: Iterator[Task]) -> Iterator[Ended]:
        """Each task with its result, as they end. Tasks are drawn only as there is room for them."""


class LocalWorkers:
    def __init__(self, work: Callable[[Task], Json], jobs: int) -> None:
        self._work = work
        self._jobs = jobs

    def run(self, tasks: Iterator[Task]) -> Iterator[Ended]:
        while True:
            suspects: list[Task] = []
            with ForkedPool(self._work, self._jobs) as pool:
                for task, result in as_they_end(pool.submit, tasks, self._jobs):
                    if isinstance(result, BrokenProcessPool):
                        suspects.append(task)
                    else:
                        yield task, result
            if not suspects:
                return
            # A dying process takes every running task with it. Alone, only the one that killed it fails again.
            for task in suspects:
                with ForkedPool(self._work, 1) as pool:
                    yield from as_they_end(pool.submit, iter([task]), 1)


def as_they_end(submit: Callable[[Task], Future[Json]], tasks: Iterator[Task], at_once: int) -> Iterator[Ended]:
    """Stops drawing tasks once the pool is broken."""
    running: dict[Future[Json], Task] = {}
    broken = False
    while True:
        while not broken and len(running) < at_once and (task := next(tasks, None)):
            try:
                running[submit(task)] = task
            except BrokenProcessPool as error:
                broken = True
                yield task, error
        if not running:
            return
        for future in wait(running, return_when=FIRST_COMPLETED).done:
            try:
                result: Json | Exception = future.result()
            except Exception as error:
                result = error
                broken |= isinstance(error, BrokenProcessPool)
            yield running.pop(future), result
