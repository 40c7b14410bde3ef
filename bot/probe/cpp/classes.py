"""Classes, their objects and enums."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import replace
from functools import cached_property

from tree_sitter import Node

from bot.probe.cpp.declarators import declared_type, initialised, initialiser
from bot.probe.cpp.functions import Overload, Overloads, Routine
from bot.probe.cpp.library import Call
from bot.probe.cpp.machine import Site
from bot.probe.cpp.scope import THIS, Constant, Execute, Frame, Locate, Meaning, Scope
from bot.probe.cpp.symbols import Symbols, active_members, declared, has_specifier, used_name
from bot.probe.cpp.types import INT, Array, ArrayType, Compound, IntType, Type, temporary
from bot.probe.cpp.values import Braces, Cell, Int, Unknown, Value
from bot.syntax.declarations import Variable
from bot.syntax.nodes import field, last_name, text

_LITERAL = re.compile(r"[\s{}]*(?:-?[\d.]+\w*|true|false|nullptr|\"\")?[\s{}]*")


class Field:
    """A data member. One that a derived class declares again is another field with the same name."""

    def __init__(self, scope: Scope, variable: Variable) -> None:
        self.name = variable.name
        self.scope = scope
        self.variable = variable
        self.is_const = variable.is_const and not variable.pointers
        self.is_computed = not _LITERAL.fullmatch(text(variable.value))
        """Whether its initialiser has to run during construction. Other fields are made when first used."""

    @cached_property
    def type(self) -> Type:
        return declared_type(self.scope, self.variable)

    @cached_property
    def make(self) -> Locate:
        return initialiser(self.scope, self.variable, self.type, self.variable.value)

    @cached_property
    def site(self) -> Site:
        return self.scope.site(self.variable.node)


class LibraryBase(Type):
    """A base class that a library models. Its objects start zeroed."""

    def call(self, instance: "Object", call: Call, arguments: list[Cell]) -> Value:
        return call.give_up(arguments)


class Object(Compound):
    type: "Class"

    def __init__(self, type: "Class", zeroed: bool) -> None:
        self.type = type
        self.cells: dict[Field, Cell] = {}
        self.zeroed = zeroed
        """Fields without an initialiser are zero instead of garbage."""
        self.wiped = False

    def cell(self, member: Field) -> Cell:
        cell = self.cells.get(member)
        if cell is None:
            member.site.machine.allocate(1)
            if self.wiped or (self.zeroed and member.variable.value is None):
                cell = Cell(member.type.default(member.site), member.type)
                if self.wiped and type(cell.value) is Object:
                    cell.value.wipe()
            else:
                cell = member.make({THIS: self})
            self.cells[member] = cell
        return cell

    def wipe(self) -> None:
        """As `memset` to zero does."""
        self.cells.clear()
        self.wiped = True

    def member(self, name: str, at: Site) -> Cell | None:
        found = self.type.lookup(name)
        if type(found) is Field:
            return self.cell(found)
        return found.cell() if hasattr(found, "cell") else None

    def elements(self) -> list[Cell]:
        return [self.cell(member) for member in self.type.all_fields]

    def copy(self, at: Site) -> "Object":
        at.machine.allocate(len(self.cells) + 1)
        twin = Object(self.type, self.zeroed)
        twin.wiped = self.wiped
        for member, cell in self.cells.items():
            is_shared = member.variable.is_reference
            twin.cells[member] = cell if is_shared else Cell(cell.type.convert(cell.value, at), cell.type)
        return twin


class Class(Type):
    def __init__(self, scope: Scope, node: Node, name: str) -> None:
        self.name = name
        self._node = node
        self.enclosing = scope.owner
        self.scope = replace(scope, owner=self, names=scope.names | {name: self})
        self._found: dict[str, Meaning] = {}
        self._prologues: dict[Routine, Execute] = {}

    @cached_property
    def _symbols(self) -> Symbols:
        found, scope = Symbols(), self.scope
        for node in active_members(scope.file, field(self._node, "body") or self._node):
            if node.type == "using_declaration":
                found.used.append(used_name(node))
            else:
                found.add(declared(scope.file, node, scope.namespace))
        return found

    @cached_property
    def bases(self) -> list[Type]:
        clauses = [child for child in self._node.named_children if child.type == "base_class_clause"]
        outside = replace(self.scope, owner=self.enclosing)
        names = [base for clause in clauses for base in clause.named_children if "specifier" not in base.type]
        return [base for base in map(outside.type, names) if base is not self]

    @cached_property
    def lineage(self) -> list[Type]:
        """The class itself, then its bases."""
        inherited = (base.lineage if isinstance(base, Class) else [base] for base in self.bases)
        return list(dict.fromkeys([self, *(ancestor for line in inherited for ancestor in line)]))

    @cached_property
    def library_base(self) -> LibraryBase | None:
        return next((base for base in self.lineage if isinstance(base, LibraryBase)), None)

    @cached_property
    def fields(self) -> dict[str, Field]:
        return {
            name: Field(self.scope, symbol.variable)
            for name, (symbol, *_) in self._symbols.by_name.items()
            if symbol.kind == "variable" and symbol.variable and not has_specifier(symbol.node, "static")
        }

    @cached_property
    def all_fields(self) -> list[Field]:
        """In the order of memory."""
        inherited = [member for base in self.bases if isinstance(base, Class) for member in base.all_fields]
        return [*inherited, *self.fields.values()]

    def lookup(self, name: str) -> Meaning:
        """A member of this class or of a base; None if there is none."""
        if name not in self._found:
            self._found[name] = self._own(name) or next(filter(None, self._inherited(name)), None)
        return self._found[name]

    def _inherited(self, name: str) -> Iterator[Meaning]:
        return (base.lookup(name) for base in self.bases if isinstance(base, Class))

    def _own(self, name: str) -> Meaning:
        if name == self.name:
            return self
        symbols = self._symbols.by_name.get(name)
        return self.fields.get(name) or (symbols and self.scope.program.grammar.entity(self.scope, symbols))

    def is_virtual(self, name: str) -> bool:
        found = (base.lookup(name) for base in self.lineage if isinstance(base, Class))
        return any(isinstance(methods, Overloads) and methods.is_virtual for methods in found)

    @cached_property
    def _constructors(self) -> Overloads | None:
        symbols = self._symbols.by_name.get(self.name, ())
        overloads = [Overload(self.scope, symbol, symbol.function) for symbol in symbols if symbol.function]
        written = [overload for overload in overloads if not overload.is_defaulted and overload.definition]
        return Overloads(written) if written else None

    @cached_property
    def _inherits_constructors(self) -> bool:
        names = {base.name for base in self.bases}
        return any(used[-1] in names or used[-2:-1] == used[-1:] for used in self._symbols.used)

    def default(self, at: Site, unset: str | None = None) -> Value:
        return self._made([], at, zeroed=unset is None)

    def convert(self, value: Value, at: Site) -> Value:
        if type(value) is Braces and len(value.items) == 1 and self._is_instance(value.items[0]):
            value = value.items[0]
        if self._is_instance(value):
            return value.copy(at)
        if isinstance(value, Unknown):
            return value
        if type(value) is not Braces:
            return self._made([temporary(value)], at, zeroed=False)
        if self._constructors or self._inherits_constructors or not value.items:
            return self._made([temporary(item) for item in value.items], at, zeroed=True)
        return self._aggregate(value, at)

    def construct(self, arguments: list[Cell], at: Site) -> Value:
        if len(arguments) == 1 and self._is_instance(arguments[0].value):
            return arguments[0].value.copy(at)
        return self._made(arguments, at, zeroed=True)

    def _is_instance(self, value: Value) -> bool:
        return type(value) is Object and self in value.type.lineage

    def _aggregate(self, braces: Braces, at: Site) -> Value:
        made = self._made([], at, zeroed=True)
        members = [self.lookup(name) for name in braces.names] or self.all_fields
        for member, item in zip(members, braces.items, strict=False):
            is_elided = isinstance(member.type, Class | ArrayType) and type(item) is Int
            if is_elided and len(braces.items) > 1:
                return Unknown(f"a `{self.name}` with inner braces left out")
            made.cells[member] = initialised(member.type, Braces([item]) if is_elided else item, at, member.name)
        return made

    def _made(self, arguments: list[Cell], at: Site, zeroed: bool) -> Value:
        at.machine.allocate(1)
        if self._node.type == "union_specifier":
            return Unknown(f"the union `{self.name}`")
        has_default_constructor = self._constructors is not None and (
            bool(arguments) or any(found.fewest == 0 for found in self._constructors.candidates)
        )
        made = Object(self, (zeroed and not has_default_constructor) or self.library_base is not None)
        self.initialise(made, arguments, at)
        return made

    def initialise(self, made: Object, arguments: list[Cell], at: Site) -> None:
        """Runs this class's part of the construction of an object."""
        call = Call(self.name, at, self.scope)
        chosen = self._constructors.choose(call, arguments) if self._constructors else None
        routine = chosen.routine(call, arguments) if chosen else None
        if chosen and routine and chosen.definition:
            if routine not in self._prologues:
                self._prologues[routine] = self._prologue(routine.scope, _initialisers(chosen.definition.node))
            routine.run(call, chosen.completed(arguments), {THIS: made}, self._prologues[routine])
            return
        if arguments and not self._inherits_constructors:
            at.assume(f"no constructor of `{self.name}` fits")
        for base in self.bases:
            _initialise_base(base, made, arguments, at)
        for member in self._computed_fields:
            made.cells[member] = member.make({THIS: made})

    @cached_property
    def _computed_fields(self) -> list[Field]:
        return [member for member in self.fields.values() if member.is_computed]

    def _prologue(self, scope: Scope, written: dict[str, Node]) -> Execute:
        """What a constructor does before its body: bases first, then fields in the order of their declaration."""
        if self.name in written:
            return _base_step(scope, self, written[self.name], self._node)
        by_base = {
            scope.type(node.parent.named_children[0]).name: node
            for name, node in written.items()
            if node.parent and name not in self.fields
        }
        steps = [_base_step(scope, base, by_base.get(base.name), self._node) for base in self.bases]
        for name, member in self.fields.items():
            if name in written:
                steps.append(_field_step(member, initialiser(scope, member.variable, member.type, written[name])))
            elif member.is_computed:
                steps.append(_field_step(member, member.make))

        def run(frame: Frame) -> None:
            for step in steps:
                step(frame)

        return run

    @cached_property
    def offsets(self) -> dict[Field, int]:
        """Where each field starts, up to the first of unknown size."""
        offsets, end = {}, 0
        for member in self.all_fields:
            layout = member.type.layout()
            if layout is None:
                break
            offsets[member] = end + -end % layout[1]
            end = offsets[member] + layout[0]
        return offsets

    def layout(self) -> tuple[int, int] | None:
        return self._layout

    @cached_property
    def _layout(self) -> tuple[int, int] | None:
        if len(self.offsets) < len(self.all_fields):
            return None
        layouts = [(offset, member.type.layout() or (0, 1)) for member, offset in self.offsets.items()]
        end = max((offset + size for offset, (size, _) in layouts), default=1)
        alignment = max((alignment for _, (_, alignment) in layouts), default=1)
        return end + -end % alignment, alignment


def _initialisers(constructor: Node) -> dict[str, Node]:
    lists = [child for child in constructor.named_children if child.type == "field_initializer_list"]
    entries = [entry.named_children for listed in lists for entry in listed.named_children]
    return {last_name(parts[0]): parts[-1] for parts in entries if parts}


def _base_step(scope: Scope, base: Type, written: Node | None, fallback: Node) -> Execute:
    arguments = [scope.place(argument) for argument in written.named_children] if written else []
    at = scope.site(written or fallback)
    return lambda frame: _initialise_base(base, frame[THIS], [locate(frame) for locate in arguments], at)


def _initialise_base(base: Type, made: Object, arguments: list[Cell], at: Site) -> None:
    if isinstance(base, Class):
        base.initialise(made, arguments, at)
    else:
        base.construct(arguments, at)


def _field_step(member: Field, make: Locate) -> Execute:
    def run(frame: Frame) -> None:
        frame[THIS].cells[member] = make(frame)

    return run


def scalars_in(value: Value, name: str = "") -> Iterator[tuple[str, Value]]:
    """The plain values inside an object or array that have been touched, by names such as `tile.sizes[2]`."""
    if type(value) is Object:
        for member, cell in value.cells.items():
            if not member.variable.is_reference:
                yield from scalars_in(cell.value, f"{name}.{member.name}".lstrip("."))
    elif type(value) is Array:
        for index, cell in enumerate(value.made):
            yield from scalars_in(cell.value, f"{name}[{index}]")
    else:
        yield name, value


class Enum(IntType):
    def __init__(self, scope: Scope, node: Node, name: str) -> None:
        base = scope.type(field(node, "base")) if field(node, "base") else INT
        underlying = base if isinstance(base, IntType) else INT
        super().__init__(name or "enum", underlying.bits, underlying.signed)
        self._scope = scope
        self._body = field(node, "body") or node
        self._values: dict[str, Value] = {}

    def enumerator(self, name: str) -> Value:
        """None if there is no such enumerator."""
        if not self._values:
            self._number(list(active_members(self._scope.file, self._body)))
        return self._values.get(name)

    def _number(self, enumerators: Sequence[Node]) -> None:
        scope, value = self._scope.inner(), Int(-1, INT)
        self._values[""] = None
        for enumerator in enumerators:
            if written := field(enumerator, "value"):
                value = scope.constant(written)
            elif type(value) is Int:
                value = Int(value.number + 1, INT)
            name = text(field(enumerator, "name"))
            is_fitting = type(value) is Int and self.lowest <= value.number <= self.highest
            self._values[name] = Int(value.number, self) if is_fitting else value
            scope.names[name] = Constant(self._values[name])
