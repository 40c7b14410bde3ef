"""Terms that take one of a few constants, such as a key that branches choose and add up."""

from collections import defaultdict
from collections.abc import Iterable, Iterator
from itertools import product
from typing import NamedTuple

from bot.flow.facts import Facts
from bot.flow.intervals import EITHER, OPERATIONS, Interval, exactly
from bot.flow.terms import CONDITIONS, Term, Terms, fitted

MAX_CONSTANTS = 4096
_WIDEST_LISTED = 8

Constants = frozenset[int] | None
"""Every value that can occur, and perhaps some that cannot. None if they are not few."""


class Arm(NamedTuple):
    """One side of a choice that a value is made from, or one value of a condition or a small input in it."""

    choice: Term
    value: Term
    condition: Term
    """Under which the arm is part of the whole value."""


class ConstantSets:
    def __init__(self, facts: Facts, too_varied: set[Term] | None = None) -> None:
        """`too_varied` collects the terms that are given up on for their number of values."""
        self._facts = facts
        self._too_varied = set() if too_varied is None else too_varied
        self._known: dict[Term, Constants] = {}

    def of(self, term: Term) -> Constants:
        if term not in self._known:
            listed = _listed(self._facts.of(term))
            self._known[term] = listed if listed and len(listed) == 1 else self._derived(term) or listed
        return self._known[term]

    def _derived(self, term: Term) -> Constants:
        operands = [self.of(operand) for operand in _operands(self._facts, term)]
        sets = [values for values in operands if values is not None]
        if not operands or len(sets) < len(operands):
            return None
        if term.op == "choice":
            return frozenset().union(*sets)
        if len(sets) == 2 and len(sets[0]) * len(sets[1]) > MAX_CONSTANTS:
            self._too_varied.add(term)
            return None
        operation = OPERATIONS.get(term.op, lambda value: value)
        results = {fitted(operation(*map(exactly, given)), term.kind).point for given in product(*sets)}
        return None if None in results else frozenset(result for result in results if result is not None)


def arms(terms: Terms, facts: Facts, values: Iterable[Term]) -> Iterator[Arm]:
    """The innermost arms that the facts leave open."""
    ways: dict[Term, list[Term]] = defaultdict(list, {value: [terms.true] for value in values})
    parts = list(ways)
    for part in parts:
        parts += [operand for operand in dict.fromkeys(_operands(facts, part)) if operand not in parts]
    for part in sorted(parts, key=lambda part: -part.depth):
        reached = terms.any(ways[part])
        for number in sorted(_listed(facts.of(part)) or ()) if part.op == "input" else ():
            value = terms.constant(number)
            yield Arm(part, value, terms.all((reached, terms.equal(part, value))))
        test = part.args[0] if part.op == "choice" else part if part.op in CONDITIONS else None
        if test is None or facts.of(test) != EITHER:
            for operand in _operands(facts, part):
                ways[operand].append(reached)
            continue
        sides = part.args[1:] if part.op == "choice" else (terms.true, terms.false)
        for value, decision in zip(sides, (test, terms.negation(test)), strict=True):
            ways[value].append(condition := terms.all((reached, decision)))
            if value.uncast.op != "choice":
                yield Arm(part, value, condition)


def _listed(values: Interval) -> Constants:
    return frozenset(range(values.low, values.high + 1)) if values.high - values.low < _WIDEST_LISTED else None


def _operands(facts: Facts, term: Term) -> tuple[Term, ...]:
    if term.op == "choice":
        taken = facts.of(term.args[0])
        return term.args[1:] if taken == EITHER else (term.args[1 if taken.low else 2],)
    return term.args if term.op == "cast" or (term.op in OPERATIONS and term.op not in CONDITIONS) else ()
