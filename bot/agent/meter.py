"""Counts what one review spends, and stops it at its budgets."""

import threading
import time
from collections.abc import Callable

from bot.agent.failures import OUT_OF_TIME, OUT_OF_TOKENS, ModelError
from bot.agent.messages import Reply, Request
from bot.agent.settings import ModelSettings
from bot.report import ModelUse

_SHARE_OF_TIME_FOR_LOOKING = 0.7


class Meter:
    def __init__(self, settings: ModelSettings) -> None:
        self._settings = settings
        self._started = time.monotonic()
        self.deadline = self._started + settings.max_seconds
        self._changed = threading.Condition()
        self._slots = threading.Semaphore(settings.concurrency)
        self._replies: list[Reply] = []
        self._reserved = self._calls = self._cached_calls = self._characters = 0

    @property
    def hurried(self) -> bool:
        """Whether the time that is left is needed for answers."""
        return time.monotonic() - self._started > self._settings.max_seconds * _SHARE_OF_TIME_FOR_LOOKING

    def spend(self, request: Request, send: Callable[[Request], Reply]) -> Reply:
        """Sends the request if the budgets cover it with the longest possible reply."""
        most = request.tokens + self._settings.reply_tokens
        with self._changed:
            # Requests under way usually cost less than was set aside for them.
            self._changed.wait_for(lambda: not self._reserved or self._reserved + most <= self._tokens_left())
            if time.monotonic() >= self.deadline:
                raise ModelError(OUT_OF_TIME)
            if most > self._tokens_left():
                raise ModelError(OUT_OF_TOKENS)
            self._reserved += most
            self._calls += 1
            self._characters += len(request.text)
        try:
            with self._slots:
                reply = send(request)
            self._replies.append(reply)
            return reply
        finally:
            with self._changed:
                self._reserved -= most
                self._changed.notify_all()

    def stop(self) -> None:
        self.deadline = self._started

    def count_cached(self) -> None:
        with self._changed:
            self._cached_calls += 1

    def use(self) -> ModelUse:
        sent = sum(reply.input_tokens for reply in self._replies)
        received = sum(reply.output_tokens for reply in self._replies)
        return ModelUse(
            name=self._settings.name,
            calls=self._calls,
            cached_calls=self._cached_calls,
            characters_sent=self._characters,
            input_tokens=sent,
            output_tokens=received,
            cost=self._settings.cost(sent, received, sum(reply.cached_tokens for reply in self._replies)),
        )

    def _tokens_left(self) -> int:
        return self._settings.max_tokens - sum(reply.input_tokens + reply.output_tokens for reply in self._replies)
