"""Who may see an item, and when."""

import math
from dataclasses import dataclass
from datetime import UTC, datetime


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
    """Of several ways to the same thing, the one that is open now, or else opens first."""
    now = datetime.now(UTC)

    def closedness(access: Access) -> tuple[bool, bool, datetime, float]:
        end = access.withdraw_at.timestamp() if access.withdraw_at else math.inf
        return bool(access.reasons), end <= now.timestamp(), max(access.release_at or now, now), -end

    return OPEN if OPEN in choices else min(choices, key=closedness)
