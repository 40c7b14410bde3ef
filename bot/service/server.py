"""Puts the service together."""

import logging
import socket

import uvicorn

from bot.errors import InputError
from bot.jobs.database import database_url, open_database
from bot.jobs.isolation import preload
from bot.jobs.store import Store
from bot.jobs.worker import Capacity, Worker
from bot.service.app import create_app
from bot.service.handler import EventHandler
from bot.service.logs import log_as_json
from bot.service.settings import Setup

log = logging.getLogger(__name__)

# Each may hold a delivery of the largest size.
_MOST_CONNECTIONS = 200


def serve(setup: Setup, host: str, port: int) -> None:
    settings = setup.settings
    capacity = Capacity(
        reviews=settings.concurrent_reviews, batch_tasks=settings.concurrent_batch_tasks, attempts=settings.job_attempts
    )
    log_as_json()
    preload(["bot.service.preloaded"])
    with _listening(host, port) as listener, open_database(database_url(), create=True) as engine:
        worker = Worker(engine, EventHandler(setup, Store(engine)), capacity, settings.worker_id)
        config = uvicorn.Config(
            create_app(setup, worker), log_config=None, access_log=False, limit_concurrency=_MOST_CONNECTIONS
        )
        with worker.running():
            facts = {
                "address": f"{host}:{listener.getsockname()[1]}",
                "worker": worker.identity.name,
                "database": engine.url.render_as_string(hide_password=True),
                "forges": [forge.web_url for forge in setup.hosts.values()],
                "repositories": settings.patterns,
                "model": setup.model and setup.model.name,
            }
            log.info("serving", extra=facts)
            uvicorn.Server(config).run([listener])


def _listening(host: str, port: int) -> socket.socket:
    try:
        listener = socket.create_server((host, port), family=socket.AF_INET6 if ":" in host else socket.AF_INET)
    except OSError as error:
        raise InputError(f"cannot listen on {host}:{port}: {error.strerror}") from error
    # asyncio sets this only on sockets of its own making; without it each answer waits 40 ms for an ACK.
    listener.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
    return listener
