"""Shares a run's tokens among reviews that run at the same time."""

from bot.render.json_report import Json


class TokenBudget:
    def __init__(self, total: int, most_for_one: int, at_once: int) -> None:
        self._left = total
        self._most_for_one = most_for_one
        self._free_places = at_once

    def reserve(self) -> int:
        """Sets aside what one review may spend, leaving as much for each that may start beside it."""
        share = max(0, min(self._most_for_one, self._left // max(1, self._free_places)))
        self._left -= share
        self._free_places -= 1
        return share

    def settle(self, reserved: int, review: Json) -> None:
        # A review that failed outright does not say what it spent, so all of its share counts.
        spent = review["model"]["input_tokens"] + review["model"]["output_tokens"] if review["model"] else reserved
        self._left += reserved - spent
        self._free_places += 1
