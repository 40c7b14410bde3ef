"""Offers the tools to a model and runs its calls. No call can fail the conversation or overfill it."""

import logging
from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass, field
from functools import cached_property

from pydantic import ValidationError

from bot.agent.lookup import Focus
from bot.agent.messages import Json, ToolCall, estimate_tokens
from bot.agent.prefetch import related_code
from bot.agent.prompts import phrase
from bot.agent.schemas import faults_in, parameters_of
from bot.agent.tools import FORMER_TOOLS, TOOLS
from bot.agent.workspace import ToolError, Workspace

_log = logging.getLogger(__name__)
MOST_CALLS_A_STEP = 10
_MOST_RESULT_TOKENS = 6000


@dataclass(frozen=True)
class Toolbox:
    workspace: Workspace
    folder: str = ""
    """Where searches look first."""
    paths: Sequence[str] = ()
    """The files that the conversation is about."""
    listings: Mapping[str, str] = field(default_factory=dict)
    """What its opening shows of them."""
    unoffered: Collection[str] = ()
    """Tools that this job has no use for. Each declaration is paid for in every request."""

    @cached_property
    def declarations(self) -> tuple[Json, ...]:
        return tuple(
            {
                "type": "function",
                "function": {"name": name, "description": phrase("tools", name), "parameters": parameters_of(tool)},
            }
            for name, tool in TOOLS.items()
            if name not in self.unoffered
        )

    def run(self, calls: Sequence[ToolCall], room: int) -> list[Json]:
        """A message for each call, together within `room` tokens."""
        share = min(_MOST_RESULT_TOKENS, room // min(len(calls), MOST_CALLS_A_STEP))
        results = [_cut(self._result(call), share) for call in calls[:MOST_CALLS_A_STEP]]
        results += [phrase("results", "too_many_calls", most=MOST_CALLS_A_STEP)] * (len(calls) - len(results))
        return [
            {"role": "tool", "tool_call_id": call.id, "content": result}
            for call, result in zip(calls, results, strict=True)
        ]

    def prefetch(self, room: int) -> str:
        with self.workspace.lock:
            return related_code(self.workspace, self.folder, self.paths, room)

    def _result(self, call: ToolCall) -> str:
        kind = TOOLS.get(call.name) or FORMER_TOOLS.get(call.name)
        if kind is None:
            return phrase("results", "no_such_tool", names=list(TOOLS))
        try:
            tool = kind.model_validate_json(call.arguments)
        except ValidationError as error:
            return phrase("results", "bad_arguments", faults=faults_in(error))
        try:
            with self.workspace.lock:
                return tool.run(self.workspace, Focus(self.folder, self.paths, self.listings))
        except ToolError as error:
            return str(error)
        except Exception as error:
            _log.debug("%s failed on %s", call.name, call.arguments, exc_info=True)
            return phrase("results", "failed", cause=type(error).__name__)


def _cut(result: str, room: int) -> str:
    kept: list[str] = []
    for line in result.split("\n"):
        room -= estimate_tokens(line) + 1
        if room < 0:
            return "\n".join([*kept, phrase("results", "cut", lines=result.count("\n") + 1 - len(kept))])
        kept.append(line)
    return result
