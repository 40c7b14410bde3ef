"""The two ways in which a size loses its upper bits: a narrow store, and a narrow product."""

from collections.abc import Callable, Iterator
from math import ceil, log2, prod
from typing import NamedTuple

from tree_sitter import Node

from bot.findings import Evidence
from bot.operators.dataflow.comparisons import Comparison
from bot.operators.dataflow.estimates import Size
from bot.operators.dataflow.sites import Site, Write, name_of, writes_by_name
from bot.operators.dataflow.sizes import Sizes, factors
from bot.syntax.cpp import CppFile
from bot.syntax.declarations import variables
from bot.syntax.integers import IntegerType, integer_type
from bot.syntax.nodes import ancestor, callee, cast_parts, field, operator, receiver, strip_casts, text
from bot.syntax.types import type_of
from bot.text import Text, code

Wanted = Callable[[str, Site], bool]


class Store(NamedTuple):
    """A value on its way into a type of 32 bits or fewer."""

    name: str
    """The variable, field or function that takes it. Empty for a cast in the middle of an expression."""
    integer: IntegerType
    write: Write

    @property
    def site(self) -> Site:
        return self.write.value


class Product(NamedTuple):
    """A multiplication that is done in 32 bits."""

    site: Site
    integer: IntegerType


def narrow_stores(sizes: Sizes, file: CppFile, wanted: Wanted) -> list[Store]:
    """`wanted` sees each store's name and value first, as finding the type of every target is slow."""
    found = [*_declared(file), *_assigned(sizes, file, wanted), *_returned(file), *_counted(file)]
    stored = {store.site.node for store in found}
    found += [store for store in _cast(file) if store.site.node not in stored]
    narrow = (
        store for store in found if store.integer.bits <= 32 and store.site.function and wanted(store.name, store.site)
    )
    return sorted(narrow, key=lambda store: store.site.node.start_byte)


def lost_size(sizes: Sizes, store: Store) -> Size | None:
    """The size of a value that its store cannot hold. A product that has wrapped already is not the store's fault."""
    size = sizes.step(store.write)
    if size is None or size.value <= store.integer.max:
        return None
    computed = sizes.origins.integer(store.site)
    is_accumulated = store.write.operator == "*="
    return size if is_accumulated or computed is None or computed.bits > store.integer.bits else None


def _store(name: str, integer: IntegerType | None, write: Write) -> Iterator[Store]:
    """A cast to the store's own type is part of the store."""
    if integer:
        parts = cast_parts(write.value.node)
        is_redundant = parts and integer_type(text(parts[0])) == integer
        yield Store(name, integer, write._replace(value=write.value.at(parts[1])) if parts and is_redundant else write)


def _declared(file: CppFile) -> Iterator[Store]:
    for declaration in file.nodes("declaration"):
        for variable in variables(declaration):
            if variable.value and not variable.pointers and not variable.extents:
                write = Write(declaration, "=", Site(file, variable.value))
                yield from _store(variable.name, integer_type(variable.type), write)


def _assigned(sizes: Sizes, file: CppFile, wanted: Wanted) -> Iterator[Store]:
    for name, writes in writes_by_name(file).items():
        for write in writes:
            if name and write.operator in ("=", "*=") and wanted(name, write.value):
                yield from _store(name, _type_of_target(sizes, write), write)


def _type_of_target(sizes: Sizes, write: Write) -> IntegerType | None:
    if not callee(write.target).startswith("set_"):
        return sizes.origins.integer(write.value.at(write.target))
    code, file, holder = sizes.origins.code, write.value.file, receiver(write.target)
    owner = type_of(code, file, holder) if holder else None
    fields = (member for found in code.lineage(file.path, owner.base_name) for member in found.fields) if owner else ()
    return next((integer_type(member.type) for member in fields if member.name == name_of(write.target)), None)


def _returned(file: CppFile) -> Iterator[Store]:
    for function in file.functions:
        for statement in file.nodes("return_statement", within=function.node):
            if statement.named_child_count and not ancestor(statement, "lambda_expression"):
                write = Write(statement, "=", Site(file, statement.named_children[0]))
                yield from _store(f"{function.name}()", integer_type(function.return_type), write)


def _counted(file: CppFile) -> Iterator[Store]:
    """A loop's counter has to hold its bound."""
    for loop in file.nodes("for_statement"):
        condition, start = field(loop, "condition"), field(loop, "initializer")
        test = Comparison.of(condition) if condition else None
        for counter in variables(start) if start and start.type == "declaration" else ():
            if test and test.sign in ("<", "<=") and text(test.left) == counter.name:
                yield from _store(
                    counter.name, integer_type(counter.type), Write(test.left, "=", Site(file, test.right))
                )


def _cast(file: CppFile) -> Iterator[Store]:
    for node in file.nodes("cast_expression", "call_expression"):
        if parts := cast_parts(node):
            yield from _store("", integer_type(text(parts[0])), Write(node, "=", Site(file, parts[1])))


def narrow_products(sizes: Sizes, file: CppFile, within: Node | None = None) -> Iterator[Product]:
    """Of a chain such as `a * b * c`, the longest part that is still computed in 32 bits."""
    covered = 0
    for node in file.nodes("binary_expression", within=within):
        if operator(node) == "*" and node.end_byte > covered:
            integer = sizes.origins.integer(Site(file, node))
            if integer and integer.bits == 32:
                covered = node.end_byte
                yield Product(Site(file, node), integer)


def wrapping_factors(sizes: Sizes, product: Product) -> str | None:
    """Values of the factors at which the product wraps, such as `rows = 65536, cols = 65536`, if all are understood."""
    parts = [product.site.at(strip_casts(node)) for node in factors(product.site.node)]
    if any(sizes.of(part) is None for part in parts):
        return None
    fixed = {part: size.value for part in parts if (size := sizes.of(part)) and size.is_exact and not size.reads}
    free = [part for part in parts if part not in fixed]
    missing = (product.integer.max + 1) / max(prod(fixed.values()), 1)
    each = 2 ** ceil(log2(missing) / max(len(free), 1)) if missing > 1 else 1
    named = (part for part in parts if sizes.origins.constant(part) is None)
    return ", ".join(dict.fromkeys(f"{part.text} = {fixed.get(part, each)}" for part in named))


def limit_of(integer: IntegerType) -> str:
    """The first value that does not fit."""
    return f"2^{integer.bits - integer.is_signed}" if integer.bits >= 32 else str(integer.max + 1)


def root_of(size: Size | None) -> str | None:
    """Losses of a size that comes from the same lines have one cause."""
    return " ".join(sorted({f"{read.path}:{read.line}" for read in size.reads})) if size else None


def size_origin(size: Size | None, site: Site) -> tuple[Evidence, ...]:
    reads = [read for read in size.reads if (read.path, read.line) != (site.path, site.line)] if size else []
    note = Text("The size comes from {}", "该大小来自 {}")
    return tuple(read.evidence(Text(*(words.format(code(read.text)) for words in note))) for read in reads[:1])
