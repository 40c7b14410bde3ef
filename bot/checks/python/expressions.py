"""Small questions about Python syntax trees."""

from tree_sitter import Node

from bot.syntax.nodes import arguments, compact, field, text


def parts(node: Node | None) -> list[Node]:
    """The named children, without comments."""
    return [child for child in node.named_children if not child.is_extra] if node else []


def called(node: Node) -> str:
    """The dotted name that a call calls; empty for any other node."""
    return compact(field(node, "function")) if node.type == "call" else ""


def positional(call: Node) -> list[Node]:
    return [argument for argument in arguments(call) if argument.type != "keyword_argument" and not argument.is_extra]


def keyword(call: Node, name: str) -> Node | None:
    named = (argument for argument in arguments(call) if argument.type == "keyword_argument")
    return next((field(argument, "value") for argument in named if text(field(argument, "name")) == name), None)


def unpacks(nodes: list[Node]) -> bool:
    return any("splat" in node.type for node in nodes)


def plain_string(node: Node) -> str | None:
    """The content of a string literal or of adjacent ones, with escapes as written. None if any is an f-string."""
    pieces = parts(node) if node.type == "concatenated_string" else [node]
    if any(piece.type != "string" or is_f_string(piece) for piece in pieces):
        return None
    return "".join(text(child) for piece in pieces for child in piece.children if child.type == "string_content")


def is_f_string(string: Node) -> bool:
    return "f" in text(string.child(0)).lower()
