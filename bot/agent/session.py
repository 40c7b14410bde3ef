"""Where the replies of one review come from: a transcript, the cache or the endpoint."""

import threading
from collections.abc import Sequence
from typing import TYPE_CHECKING, Self

from bot.agent import transcripts
from bot.agent.cache import ReplyCache
from bot.agent.messages import Reply, Request
from bot.agent.meter import Meter
from bot.agent.settings import ModelSettings
from bot.agent.transcripts import Transcript
from bot.text import Language

if TYPE_CHECKING:
    from bot.agent.endpoint import Endpoint


class Session:
    """Threads share it. Its transcripts go in a folder named after `commit`."""

    def __init__(self, settings: ModelSettings, language: Language = "en", commit: str | None = None) -> None:
        self.settings = settings
        self.language = language
        self.meter = Meter(settings)
        self._folder_name = commit[:12] if commit else "uncommitted"
        self._cache = ReplyCache(settings) if settings.cache and not settings.replay_transcripts else None
        self._endpoint: Endpoint | None = None
        self._connecting = threading.Lock()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        if self._endpoint:
            self._endpoint.close()

    @property
    def has_tools(self) -> bool:
        return self._endpoint.dialect.tools if self._endpoint else self.settings.tools

    def reply(self, request: Request, transcript: Transcript) -> Reply:
        if folder := self.settings.replay_transcripts:
            self.meter.count_cached()
            return transcripts.recorded_reply(folder, transcript.label, len(transcript.replies))
        if self._cache and (cached := self._cache.get(request)):
            self.meter.count_cached()
            return cached
        return self.meter.spend(request, self._connected().complete)

    def remember(self, requests: Sequence[Request], replies: Sequence[Reply]) -> None:
        """Only for a conversation that ended well: a cached failure would never heal."""
        if self._cache:
            for request, reply in zip(requests, replies, strict=True):
                self._cache.put(request, reply)

    def record(self, transcript: Transcript) -> None:
        if self.settings.save_transcripts:
            transcripts.save(transcript, self.settings.save_transcripts.expanduser() / self._folder_name)

    def _connected(self) -> "Endpoint":
        # The client takes a second to import, and a review that is answered from the cache never needs it.
        from bot.agent.endpoint import Endpoint

        with self._connecting:
            self._endpoint = self._endpoint or Endpoint(self.settings, self.meter.deadline)
            return self._endpoint
