"""Shares one review's tokens among its batches, and says beforehand what a review will cost."""

from collections.abc import Sequence
from typing import NamedTuple

from bot.agent.batches import likely_count
from bot.agent.messages import estimate_tokens
from bot.agent.settings import ModelSettings
from bot.change.model import Change

# Every reply costs the whole conversation again. The least worth starting is an answer and a second pass on it.
_LEAST_OPENINGS = 2
_USUAL_OPENINGS = 4
_SHARE_FOR_THE_SUMMARY = 0.03
_PROMPT_TOKENS = 7000
_USUAL_SHARE_RECEIVED = 0.05


class Estimate(NamedTuple):
    tokens: int
    cost: float | None
    """None without prices."""


def allowances(openings: Sequence[int], settings: ModelSettings) -> list[int]:
    """The tokens for each batch, given the size of its first request, riskiest first. 0 leaves it out."""
    budget = int(settings.max_tokens * (1 - _SHARE_FOR_THE_SUMMARY)) - settings.reply_tokens
    admitted, total = [], 0
    for opening in openings:
        fits = (total + opening) * (_LEAST_OPENINGS if total else 1) <= budget
        admitted.append(opening * fits)
        total += opening * fits
    return [opening and budget * opening // total for opening in admitted]


def estimate(change: Change, settings: ModelSettings) -> Estimate:
    """From the diff alone, assuming a few rounds of look-ups for each operator and nothing in the cache."""
    files = [file for file in change.files if file.hunks and file.status != "deleted"]
    diff = sum(estimate_tokens(line.text) + 2 for file in files for hunk in file.hunks for line in hunk.lines)
    conversations = likely_count(change, diff) if files else 0
    tokens = min(settings.max_tokens, (diff + conversations * _PROMPT_TOKENS) * _USUAL_OPENINGS)
    received = int(tokens * _USUAL_SHARE_RECEIVED)
    return Estimate(tokens, settings.cost(tokens - received, received))
