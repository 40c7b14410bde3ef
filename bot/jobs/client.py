"""The queue as seen from outside the service: its failed jobs, and a way to retry them."""

from collections.abc import Iterator
from contextlib import contextmanager
from datetime import UTC, datetime
from typing import NamedTuple

import sqlalchemy as sa
from dbos import DBOSClient, EnqueueOptions

from bot.jobs.job import APPLICATION, FAILED, JOB_FORMAT, JOB_WORKFLOW, Job


class FailedJob(NamedTuple):
    id: str
    failed_at: datetime
    cause: str
    job: Job


@contextmanager
def open_client(engine: sa.Engine) -> Iterator[DBOSClient]:
    client = DBOSClient(system_database_engine=engine, application_name=APPLICATION)
    try:
        yield client
    finally:
        client.destroy()


def failed_jobs(client: DBOSClient) -> list[FailedJob]:
    return [
        FailedJob(
            each.workflow_id,
            datetime.fromtimestamp((each.updated_at or 0) / 1000, UTC),
            str(each.error or "its worker died each time"),
            Job.model_validate_json(each.input["args"][0]),
        )
        for each in client.list_workflows(status=FAILED, name=JOB_WORKFLOW)
        if each.input
    ]


def retry(client: DBOSClient, failed: FailedJob) -> None:
    """Queue the job afresh, with all its attempts."""
    job = failed.job.model_copy(update={"attempt": 1})
    options = enqueue_options(JOB_WORKFLOW, job.queue)
    options["queue_partition_key"] = job.subject
    client.enqueue(options, job.model_dump_json())
    client.delete_workflow(failed.id)


def enqueue_options(workflow: str, queue: str) -> EnqueueOptions:
    return {"workflow_name": workflow, "queue_name": queue, "app_version": JOB_FORMAT}
