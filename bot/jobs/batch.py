"""Hands tasks to the service's workers, on a queue of their own so that pull requests do not wait for them."""

import threading
import time
from concurrent.futures import Future
from contextlib import ExitStack
from typing import Self

from bot.errors import InputError
from bot.jobs.client import enqueue_options, open_client
from bot.jobs.database import open_database
from bot.jobs.identity import living_workers
from bot.jobs.job import BATCH_QUEUE, BATCH_WORKFLOW, FAILED

_POLL_SECONDS = 0.1
_TASKS_FOR_EACH_WORKER = 8
# Long enough for the workers to be restarted.
_PATIENCE_SECONDS = 120
_NO_WORKER = "no `opcritic serve` is running on OPCRITIC_DATABASE_URL: start one, or unset it to work on this machine"


class BatchQueue:
    def __init__(self, database_url: str) -> None:
        with ExitStack() as resources:
            self._engine = resources.enter_context(open_database(database_url))
            self._client = resources.enter_context(open_client(self._engine))
            if not (workers := living_workers(self._engine)):
                raise InputError(_NO_WORKER)
            self._resources = resources.pop_all()
        self.capacity = workers * _TASKS_FOR_EACH_WORKER
        """How many tasks to keep submitted, so that no worker runs dry."""
        self._waiting: dict[str, Future[str]] = {}
        self._closed = threading.Event()
        self._collector = threading.Thread(target=self._collect, daemon=True)

    def __enter__(self) -> Self:
        self._collector.start()
        return self

    def __exit__(self, *_: object) -> None:
        self._closed.set()
        self._collector.join()
        with self._resources:
            if self._waiting:
                self._client.cancel_workflows(list(self._waiting))

    def submit(self, task: str, repository: str) -> Future[str]:
        """`repository` is a URL on one of the service's forges, or a path that its workers can read."""
        job_id = self._client.enqueue(enqueue_options(BATCH_WORKFLOW, BATCH_QUEUE), repository, task).get_workflow_id()
        future = self._waiting[job_id] = Future()
        return future

    def _collect(self) -> None:
        worker_seen = time.monotonic()
        while not self._closed.wait(_POLL_SECONDS):
            try:
                if not self._waiting or self._settle_ended() or living_workers(self._engine):
                    worker_seen = time.monotonic()
                elif time.monotonic() - worker_seen > _PATIENCE_SECONDS:
                    raise InputError(_NO_WORKER)
            except Exception as error:
                for job_id in list(self._waiting):
                    self._waiting.pop(job_id).set_exception(error)

    def _settle_ended(self) -> bool:
        statuses = ["SUCCESS", "CANCELLED", *FAILED]
        ended = self._client.list_workflows(workflow_ids=list(self._waiting), status=statuses, load_input=False)
        if ended:
            self._client.delete_workflows([job.workflow_id for job in ended])
        for job in ended:
            future = self._waiting.pop(job.workflow_id)
            if job.status == "SUCCESS":
                future.set_result(str(job.output))
            else:
                future.set_exception(job.error or RuntimeError(f"the task ended as {job.status}"))
        return bool(ended)
