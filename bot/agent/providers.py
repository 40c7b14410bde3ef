"""How servers that call themselves OpenAI-compatible differ."""

from dataclasses import dataclass, replace
from typing import Literal
from urllib.parse import urlsplit

Provider = Literal["openai", "deepseek", "qwen", "vllm", "ollama", "llamacpp", "generic"]

_OLLAMA_PORT = 11434


@dataclass(frozen=True, kw_only=True)
class Dialect:
    tools: bool = True
    output_cap: Literal["max_tokens", "max_completion_tokens"] = "max_tokens"
    temperature: float | None = 0
    answer_format: Literal["json_schema", "json_object"] | None = "json_schema"
    format_beside_tools: bool = False
    """Most servers enforce a format with a grammar, which leaves the model no way to call a tool."""
    obeys_tool_choice: bool = True
    thinking_switch: bool = False
    """Whether it needs `enable_thinking: false` to answer without streaming."""
    reasoning_effort: str | None = None
    drops_overflow: bool = False
    """Whether it cuts a prompt that is too long without saying so."""

    def without(self, complaint: str) -> "Dialect":
        """This dialect less the feature that a 400 answer names. A gateway's address does not tell what it serves."""
        complaint = complaint.lower()
        if "reasoning_effort" in complaint:
            return replace(self, reasoning_effort="none" if "tools" in complaint else None)
        if "max_completion_tokens" in complaint and "unsupported" in complaint:
            return replace(self, output_cap="max_completion_tokens")
        if "temperature" in complaint:
            return replace(self, temperature=None)
        if "response_format" in complaint or "json_schema" in complaint:
            return replace(self, answer_format="json_object" if "json_object" in complaint else None)
        if "tool" in complaint and any(words in complaint for words in ("support", "requires", "not allowed")):
            return replace(self, tools=False)
        return self


DIALECTS: dict[Provider, Dialect] = {
    "openai": Dialect(output_cap="max_completion_tokens", temperature=None, format_beside_tools=True),
    "deepseek": Dialect(answer_format="json_object"),
    "qwen": Dialect(answer_format="json_object", thinking_switch=True),
    "vllm": Dialect(),
    "ollama": Dialect(obeys_tool_choice=False, drops_overflow=True),
    "llamacpp": Dialect(),
    "generic": Dialect(),
}


def provider_at(base_url: str) -> Provider:
    address = urlsplit(base_url)
    host = address.hostname or ""
    if host == "api.openai.com":
        return "openai"
    if host == "api.deepseek.com":
        return "deepseek"
    if host.startswith("dashscope") and host.endswith(".aliyuncs.com"):
        return "qwen"
    return "ollama" if address.port == _OLLAMA_PORT else "generic"
