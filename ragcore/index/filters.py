"""Metadata filters such as {"week": {"lte": 5}, "kind": ["example"]}."""

import math
import operator
from collections.abc import Callable, Mapping
from dataclasses import dataclass
from typing import Any

from ragcore.errors import InvalidInput

Predicate = Callable[[Mapping[str, Any]], bool]

DEEPEST_NESTING = 8
MOST_CONDITIONS = 200
_RANGES = {"gt": operator.gt, "gte": operator.ge, "lt": operator.lt, "lte": operator.le}


@dataclass(frozen=True)
class Filter:
    test: Predicate
    keys: frozenset[str]  # all that it reads of the metadata

    def __call__(self, metadata: Mapping[str, Any]) -> bool:
        return self.test(metadata)


def compile_filter(spec: object) -> Filter:
    """Check a filter and return its test. Text matches in any letter case, and 5 is "5"."""
    compiler = _Compiler()
    return Filter(compiler.clause(spec, depth=0), frozenset(compiler.keys))


class _Compiler:
    def __init__(self) -> None:
        self.conditions = 0
        self.keys: set[str] = set()

    def clause(self, spec: object, depth: int) -> Predicate:
        if not isinstance(spec, Mapping):
            raise InvalidInput(f'A filter must be an object such as {{"week": 3}}, not {_shown(spec)}.')
        if depth > DEEPEST_NESTING:
            raise InvalidInput(f"A filter may be nested at most {DEEPEST_NESTING} deep.")
        self._count()
        tests = [self._entry(key, value, depth) for key, value in spec.items()]
        return lambda metadata: all(test(metadata) for test in tests)

    def _entry(self, key: str, value: object, depth: int) -> Predicate:
        if key == "not":
            negated = self.clause(value, depth + 1)
            return lambda metadata: not negated(metadata)
        if key in ("and", "or"):
            if not isinstance(value, list) or not value:
                raise InvalidInput(f"'{key}' in a filter takes a list of filters, not {_shown(value)}.")
            clauses, combine = [self.clause(item, depth + 1) for item in value], all if key == "and" else any
            return lambda metadata: combine(clause(metadata) for clause in clauses)
        if key in _RANGES:
            raise InvalidInput(f"""'{key}' in a filter belongs under a key, as in {{"week": {{"{key}": 5}}}}.""")
        self.keys.add(key)
        accepts = self._condition(key, value, depth)
        return lambda metadata: accepts(_values(metadata.get(key)))

    def _condition(self, key: str, value: object, depth: int) -> Callable[[list[float | str]], bool]:
        if not isinstance(value, Mapping):
            wanted = {self._operand(key, item) for item in (value if isinstance(value, list) else [value])}
            return lambda values: not wanted.isdisjoint(values)
        if set(value) == {"not"} and depth < DEEPEST_NESTING:
            negated = self._condition(key, value["not"], depth + 1)
            return lambda values: not negated(values)
        if not value or set(value) - set(_RANGES):
            raise InvalidInput(f"The filter on '{key}' takes gt, gte, lt and lte, or not; it has {_shown(value)}.")
        bounds = [(_RANGES[name], self._operand(key, bound)) for name, bound in value.items()]
        return lambda values: any(
            all(type(item) is type(bound) and holds(item, bound) for holds, bound in bounds) for item in values
        )

    def _operand(self, key: str, value: object) -> float | str:
        self._count()
        if not isinstance(value, str | int | float):
            raise InvalidInput(f"The filter on '{key}' takes text, numbers, true or false, not {_shown(value)}.")
        return _comparable(value)

    def _count(self) -> None:
        self.conditions += 1
        if self.conditions > MOST_CONDITIONS:
            raise InvalidInput(f"A filter may hold at most {MOST_CONDITIONS} conditions and values.")


def _values(stored: object) -> list[float | str]:
    items = stored if isinstance(stored, list) else [stored]
    return [_comparable(item) for item in items if item is not None]


def _comparable(value: object) -> float | str:
    text = str(value).strip().casefold()
    try:
        number = float(text)
    except ValueError:
        return text
    return number if math.isfinite(number) else text


def _shown(value: object) -> str:
    return repr(value)[:60]
