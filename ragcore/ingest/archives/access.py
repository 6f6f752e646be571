"""Who may see an item, and when."""

from dataclasses import dataclass
from datetime import datetime


@dataclass(frozen=True, slots=True)
class Access:
    reasons: tuple[str, ...] = ()  # sentences for staff; any of them makes it staff-only
    release_at: datetime | None = None
    withdraw_at: datetime | None = None

    def __and__(self, other: "Access") -> "Access":
        """The restrictions of both."""
        return Access(
            tuple(dict.fromkeys(self.reasons + other.reasons)),
            max(filter(None, (self.release_at, other.release_at)), default=None),
            min(filter(None, (self.withdraw_at, other.withdraw_at)), default=None),
        )


OPEN = Access()


def withheld(reason: str) -> Access:
    return Access((reason,))


def most_open(choices: list[Access]) -> Access:
    return OPEN if OPEN in choices else min(choices, key=lambda access: bool(access.reasons))
