"""What staff are told of their course's bill."""

from dataclasses import dataclass
from datetime import date

from courses.components import configuration_of
from courses.models import Course, MonthlySpending
from courses.models.limits import UNITS_A_DOLLAR
from courses.storage.wallet import this_month, units


@dataclass(frozen=True)
class Status:
    month: date  # its first day
    provider: str  # empty if the course has no language model
    spent: float  # US dollars
    limit: float
    reached: bool  # what is left did not cover the latest call

    @property
    def message(self) -> str:
        spent = f"${self.spent:,.2f} of this month's ${self.limit:,.2f} for the language model is spent."
        why = (
            " The limit is reached: students get quotations from the materials until next month, or until it is raised."
        )
        return spent + why if self.reached else spent


def status(course: Course) -> Status:
    month, options = this_month(course), configuration_of(course).stages.llm
    row = MonthlySpending.objects.filter(course=course, month=month).first() or MonthlySpending()
    reached = bool(options.provider) and row.spent + row.refused > units(options.monthly_usd)
    return Status(month, options.provider, row.spent / UNITS_A_DOLLAR, options.monthly_usd, reached)
