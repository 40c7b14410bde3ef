"""One request to a model and its reply, apart from any server's dialect."""

import json
from dataclasses import dataclass
from functools import cached_property
from typing import Any

from pydantic import BaseModel, TypeAdapter, ValidationError

Json = dict[str, Any]

_OBJECT = TypeAdapter(Json)
# Code is denser than prose, and other scripts take about a token a character.
_ASCII_CHARACTERS_A_TOKEN = 3


def estimate_tokens(text: str) -> int:
    """On the high side for common tokenizers, without loading one."""
    ascii_characters = len(text.encode("ascii", "ignore"))
    return ascii_characters // _ASCII_CHARACTERS_A_TOKEN + len(text) - ascii_characters


def compact_json(value: object) -> str:
    return json.dumps(value, ensure_ascii=False, separators=(",", ":"))


@dataclass(frozen=True, kw_only=True)
class Request:
    messages: tuple[Json, ...]
    schema: Json
    """Of the final answer."""
    tools: tuple[Json, ...] = ()
    must_answer: bool = False

    @cached_property
    def text(self) -> str:
        """All that the model reads."""
        return compact_json([self.tools, self.messages])

    @cached_property
    def tokens(self) -> int:
        return estimate_tokens(self.text)


class ToolCall(BaseModel):
    id: str
    name: str
    arguments: str

    def as_sent_back(self) -> Json:
        """Local servers parse earlier calls for their chat template, and reject the request over a broken one."""
        try:
            arguments = compact_json(_OBJECT.validate_json(self.arguments))
        except ValidationError:
            arguments = "{}"
        return {"id": self.id, "type": "function", "function": {"name": self.name, "arguments": arguments}}


class Reply(BaseModel):
    content: str = ""
    tool_calls: list[ToolCall] = []
    reasoning: str | None = None
    refused: bool = False
    cut_off: bool = False
    input_tokens: int = 0
    output_tokens: int = 0
    cached_tokens: int = 0

    def as_message(self) -> Json:
        message: Json = {"role": "assistant", "content": self.content}
        if self.tool_calls:
            message["tool_calls"] = [call.as_sent_back() for call in self.tool_calls]
        # DeepSeek refuses a conversation that lacks its own earlier reasoning.
        if self.reasoning is not None:
            message["reasoning_content"] = self.reasoning
        return message
