"""Conversations as files, to read why a comment was made and to play it again without a model."""

import hashlib
import logging
import re
from pathlib import Path

from pydantic import BaseModel, ValidationError

from bot.agent.failures import NOT_RECORDED, ModelError
from bot.agent.messages import Json, Reply

_log = logging.getLogger(__name__)
_MOST_NAME_CHARACTERS = 100


class Transcript(BaseModel):
    label: str
    """Names the conversation within its review by what it is about, so a replay survives edits to the prompts."""
    ending: str = ""
    messages: list[Json] = []
    replies: list[Reply] = []


def save(transcript: Transcript, folder: Path) -> None:
    try:
        folder.mkdir(parents=True, exist_ok=True)
        _file(folder, transcript.label).write_bytes(transcript.model_dump_json(indent=1).encode())
    except OSError as error:
        _log.warning("cannot save a transcript in %s: %s", folder, error.strerror)


def recorded_reply(folder: Path, label: str, step: int) -> Reply:
    try:
        return Transcript.model_validate_json(_file(folder, label).read_bytes()).replies[step]
    except (OSError, ValidationError, IndexError) as error:
        raise ModelError(NOT_RECORDED, f"{label}, step {step + 1}") from error


def _file(folder: Path, label: str) -> Path:
    readable = re.sub(r"[^A-Za-z0-9_]+", "-", label)[:_MOST_NAME_CHARACTERS]
    return folder / f"{readable}-{hashlib.sha256(label.encode()).hexdigest()[:8]}.json"
