"""What students say of an answer. A vote sends it to the staff's queue, but is never taken for a label."""

from django.db import transaction

from courses.models import OutcomeDetail, RoutingOutcome
from ragcore import InvalidInput
from ragcore.text.cleaning import clean_text

LONGEST_COMMENT = 2000


def give_feedback(
    outcome: RoutingOutcome, *, correct: bool | None = None, rating: int | None = None, comment: str | None = None
) -> None:
    """What is None stays as it was."""
    if correct is not None and not isinstance(correct, bool):
        raise InvalidInput("'correct' must be true or false.")
    if rating is not None and (type(rating) is not int or not 1 <= rating <= 5):
        raise InvalidInput("A rating is a whole number from 1 to 5.")
    if comment is not None and (not isinstance(comment, str) or len(comment) > LONGEST_COMMENT):
        raise InvalidInput(f"A comment is text of at most {LONGEST_COMMENT:,} characters.")
    given = {name: value for name, value in (("vote", correct), ("rating", rating)) if value is not None}
    for name, value in given.items():
        setattr(outcome, name, value)
    with transaction.atomic():
        outcome.save(update_fields=given)
        if comment is not None:
            OutcomeDetail.objects.filter(outcome=outcome).update(comment=clean_text(comment).strip())
