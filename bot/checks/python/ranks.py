"""Follows the rank of PyPTO tensors through a file. Whatever it does not understand has no rank."""

from bisect import bisect_left
from collections import Counter
from collections.abc import Iterator
from typing import NamedTuple

from tree_sitter import Node

from bot.checks.python.expressions import called, keyword, parts, positional, unpacks
from bot.syntax.nodes import compact, field, text, walk
from bot.syntax.parsed import per_file
from bot.syntax.python import PythonFile
from bot.syntax.python_imports import imports

_ELEMENTWISE_NAMES = """
    abs add bitwise_and bitwise_not bitwise_or bitwise_xor ceil clip cos div eq erf exp exp2 expm1 floor fmod ge greater
    gt le log log10 log1p log2 logical_and logical_not lt maximum minimum mul ne neg pow reciprocal relu remainder round
    rsqrt sigmoid sign sin sqrt sub tan tanh trunc where
"""
_ELEMENTWISE = frozenset(_ELEMENTWISE_NAMES.split())
_LIKE_FIRST_OPERAND = frozenset(
    {"cast", "clone", "cumprod", "cumsum", "permute", "softmax", "transpose", "tril", "triu"}
)
_REDUCTIONS = frozenset({"amax", "amin", "prod", "sum"})
_SHAPE_FIRST = frozenset({"Tensor", "tensor", "full", "ones", "zeros"})
_SHAPE_SECOND = frozenset({"expand_clone", "reshape", "view"})
_COUNTERS = frozenset({"loop", "loop_unroll", "range"})
_IN_PLACE = (".move", ".append", ".extend", ".insert", ".pop")
_OWN_SCOPE = ("function_definition", "class_definition", "decorated_definition")


class Tensor(NamedTuple):
    rank: int
    dropped_by: Node | None = None
    """The subscript whose integer index took a dimension away."""


class Listed(NamedTuple):
    """A list or tuple, such as a shape or offsets."""

    length: int


class Number:
    """An integer, a float or a symbolic scalar."""


Value = Tensor | Listed | Number | None
Names = dict[str, Value]


class Scope(NamedTuple):
    """What is known of the names just before one statement."""

    library: frozenset[str]
    """What the file calls `pypto`."""
    names: Names

    def operation(self, call: Node) -> tuple[str, list[Node]] | None:
        """For `pypto.add(a, b)` and `a.add(b)` alike, `add` and both operands."""
        function = field(call, "function")
        owner, operands = field(function, "object"), positional(call)
        if owner is None or unpacks(operands):
            return None
        name = text(field(function, "attribute"))
        if compact(owner) in self.library:
            return name, operands
        return (name, [owner, *operands]) if isinstance(self.value(owner), Tensor) else None

    def value(self, node: Node | None) -> Value:
        if node is None:
            return None
        match node.type:
            case "identifier":
                return self.names.get(text(node))
            case "integer" | "float":
                return Number()
            case "list" | "tuple" | "expression_list":
                return self._listed(parts(node))
            case "parenthesized_expression" | "unary_operator" | "type":
                return self.value(parts(node)[0])
            case "binary_operator":
                return None if text(field(node, "operator")) == "@" else self._broadcast(parts(node))
            case "attribute":
                owner = self.value(field(node, "object")) if text(field(node, "attribute")) == "shape" else None
                return Listed(owner.rank) if isinstance(owner, Tensor) else None
            case "subscript":
                return self._subscripted(node)
            case "call":
                return self._result(node)
        return None

    def _listed(self, items: list[Node]) -> Value:
        is_open = not items or unpacks(items) or any(item.type == "ellipsis" for item in items)
        return None if is_open else Listed(len(items))

    def _broadcast(self, operands: list[Node]) -> Value:
        values = [self.value(operand) for operand in operands]
        if not all(isinstance(value, Tensor | Number) for value in values):
            return None
        return max((value for value in values if isinstance(value, Tensor)), key=lambda t: t.rank, default=Number())

    def _subscripted(self, node: Node) -> Value:
        indexes = node.children_by_field_name("subscript")
        if compact(field(node, "value")) in {f"{library}.Tensor" for library in self.library}:
            return _shaped(self.value(indexes[0]))
        integers = [index for index in indexes if index.type not in ("slice", "ellipsis")]
        if not all(isinstance(self.value(index), Number) for index in integers):
            return None
        if compact(field(node, "value")).endswith(".shape"):
            return Number() if integers else None
        tensor = self.value(field(node, "value"))
        if not isinstance(tensor, Tensor) or len(integers) > tensor.rank:
            return None
        if len(integers) == tensor.rank:
            return Number()
        return Tensor(tensor.rank - len(integers), node) if integers else tensor

    def _result(self, call: Node) -> Value:
        name, operands = self.operation(call) or ("", [])
        if name in _SHAPE_FIRST:
            return _shaped(self.value(operands[0] if operands else keyword(call, "shape")))
        if name in _SHAPE_SECOND:
            return _shaped(self.value(operands[1] if len(operands) > 1 else keyword(call, "shape")))
        if name in _ELEMENTWISE and all(keyword(call, operand) is None for operand in ("input", "other")):
            return self._broadcast(operands)
        first = self.value(operands[0]) if name and operands else None
        if not isinstance(first, Tensor):
            return None
        if name == "unsqueeze":
            return Tensor(first.rank + 1)
        if name in _REDUCTIONS:
            keeps = text(operands[2] if len(operands) > 2 else keyword(call, "keepdim")) or "False"
            return {"True": first, "False": Tensor(max(first.rank - 1, 1))}.get(keeps)
        return first if name in _LIKE_FIRST_OPERAND else None


def library_names(file: PythonFile) -> frozenset[str]:
    """Pasted kernels often leave out their imports, so `pypto` always counts."""
    return frozenset({"pypto", *(found.alias for found in imports(file) if found.submodule == "pypto")})


def statements(file: PythonFile) -> Iterator[tuple[Node, Scope]]:
    """Each simple statement. The scope holds only until the next one is asked for."""
    return _block(file, file.root, Scope(library_names(file), {}))


def _shaped(shape: Value) -> Tensor | None:
    return Tensor(shape.length) if isinstance(shape, Listed) else None


def _block(file: PythonFile, block: Node, scope: Scope) -> Iterator[tuple[Node, Scope]]:
    for statement in parts(block):
        if statement.type in _OWN_SCOPE:
            yield from _definition(file, field(statement, "definition") or statement, scope, block)
        elif statement.type == "expression_statement":
            yield statement, scope
            _assign(file, statement, scope)
        else:
            yield from _compound(file, statement, scope)


def _definition(file: PythonFile, node: Node, outer: Scope, outer_block: Node) -> Iterator[tuple[Node, Scope]]:
    # It runs later, when a name that the outer code binds twice may hold either value.
    bound = Counter(_bound_in(file, outer_block) if any(outer.names.values()) else ())
    inner = outer._replace(names={name: value for name, value in outer.names.items() if bound[name] < 2})
    for parameter in parts(field(node, "parameters")):
        name = next((text(word) for word in walk(parameter) if word.type == "identifier"), "")
        annotation = field(parameter, "type")
        declared = Number() if text(annotation) in ("int", "float") else outer.value(annotation)
        inner.names[name] = None if isinstance(declared, Listed) else declared
    if body := field(node, "body"):
        yield from _block(file, body, inner)


def _compound(file: PythonFile, statement: Node, scope: Scope) -> Iterator[tuple[Node, Scope]]:
    """A name that any branch or iteration binds is unknown after the statement, and in a loop from its start."""
    unknown: Names = dict.fromkeys(_bound_in(file, statement))
    runs_straight = statement.type in ("if_statement", "with_statement")
    for block in _blocks_of(statement):
        inner = scope._replace(names=dict(scope.names) if runs_straight else scope.names | unknown)
        if called(field(statement, "right") or statement).rpartition(".")[2] in _COUNTERS:
            inner.names.update(dict.fromkeys(_identifiers(field(statement, "left")), Number()))
        yield from _block(file, block, inner)
    scope.names.update(unknown)


def _blocks_of(statement: Node) -> Iterator[Node]:
    for child in statement.named_children:
        if child.type == "block":
            yield child
        elif child.type.endswith("_clause"):
            yield from _blocks_of(child)


def _assign(file: PythonFile, statement: Node, scope: Scope) -> None:
    node = statement.named_children[0]
    target, value = field(node, "left"), scope.value(field(node, "right"))
    unpacks_a_shape = compact(field(node, "right")).endswith(".shape")
    scope.names.update(dict.fromkeys(_bound_in(file, statement)))
    if node.type == "assignment" and target and target.type == "identifier":
        scope.names[text(target)] = value
    elif node.type == "assignment" and target and target.type == "pattern_list" and unpacks_a_shape:
        scope.names.update(dict.fromkeys(_identifiers(target) if "*" not in text(target) else (), Number()))


def _bound_in(file: PythonFile, node: Node) -> list[str]:
    bindings = _bindings(file)
    first, last = (bisect_left(bindings, (position, "")) for position in (node.start_byte, node.end_byte))
    return [name for _, name in bindings[first:last]]


@per_file
def _bindings(file: PythonFile) -> list[tuple[int, str]]:
    """Each position where a name is assigned, replaced through `x[:] = …`, or changed in place."""
    assignments = file.nodes("assignment", "augmented_assignment", "for_statement", "named_expression")
    targets = [field(found, "left") or field(found, "name") for found in assignments]
    whole = [target for target in targets if target and (target.type != "subscript" or compact(target).endswith("[:]"))]
    whole += file.nodes("as_pattern_target")
    whole += [found.named_children[0] for found in file.nodes("attribute") if text(found).endswith(_IN_PLACE)]
    return sorted((target.start_byte, name) for target in whole for name in _identifiers(target))


def _identifiers(node: Node | None) -> list[str]:
    return [text(found) for found in walk(node) if found.type == "identifier"] if node else []
