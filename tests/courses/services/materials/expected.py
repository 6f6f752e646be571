"""A small model of who may see what, which shares no code with the product."""

from dataclasses import dataclass, field, replace
from datetime import datetime, timedelta

OPEN = {"staff_only": False, "release_at": None, "withdraw_at": None}
KEPT = timedelta(days=30)


@dataclass
class Item:
    word: str = ""  # by which its current file is known
    indexed: bool = False
    earlier: dict = field(default_factory=dict)  # when each word was replaced
    own: dict = field(default_factory=OPEN.copy)
    said: dict | None = None  # by an export; "staff_only" is "lacking" once none holds it
    aside: set = field(default_factory=set)  # the parts of that which staff have overruled
    withdrawn: bool = False
    released_at: datetime | None = None

    def limits(self, name):
        theirs = self.said[name] if self.said and name not in self.aside else None
        return [value for value in (self.own[name], theirs) if value]

    def is_early(self, now):
        return any(at > now for at in self.limits("release_at"))

    def is_over(self, now):
        passed = [at for at in self.limits("withdraw_at") if at <= now]
        return self.withdrawn or any(not self.released_at or at > self.released_at for at in passed)

    def is_open(self, now):
        return not (self.limits("staff_only") or self.is_over(now) or (self.is_early(now) and not self.released_at))

    def put(self, word, now):
        if word != self.word:
            if self.word:
                self.earlier[self.word] = now
            self.earlier.pop(word, None)
            self.word, self.indexed = word, False

    def by_hand(self, override, now):
        self.withdrawn, self.released_at = override == "hidden", now if override == "released" else None

    def set(self, name, value, now, *, overrule):
        self.own[name] = value
        theirs = self.said and self.said[name]
        if (
            overrule
            and theirs
            and (not value or (name == "release_at" and theirs > value) or (name == "withdraw_at" and theirs < value))
        ):
            self.aside.add(name)
        if value and (name == "release_at" or (name == "withdraw_at" and value <= now)):
            self.released_at = None

    def hear(self, said, insist=()):
        for name, value in said.items():
            if value != (self.said or OPEN)[name] or name in insist:
                self.aside.discard(name)
                if value:
                    self.released_at = None
        self.said = dict(said)

    def next_term(self, shift):
        def moved(values):
            return {name: value + shift if isinstance(value, datetime) else value for name, value in values.items()}

        held = self.withdrawn or bool(self.released_at and not self.is_early(self.released_at))
        fresh = {"indexed": False, "earlier": {}, "aside": set(), "released_at": None}
        return replace(self, own=moved(self.own), said=self.said and moved(self.said), withdrawn=held, **fresh)


@dataclass
class Queued:
    """An export that waits for the worker."""

    items: dict  # (word, rule) by name
    staff_only: bool
    removed: set = field(default_factory=set)
    newer: set = field(default_factory=set)


def take_export(items, export, now):
    for name, item in items.items():
        if item.said and name not in export.items:
            item.hear(item.said | {"staff_only": "lacking"})
    for name, (word, rule) in export.items.items():
        if name not in export.removed:
            item = items.setdefault(name, Item())
            item.hear(rule, insist=["staff_only"] if export.staff_only else [])
            item.own["staff_only"] |= export.staff_only
            if name not in export.newer:
                item.put(word, now)
