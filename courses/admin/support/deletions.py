"""What a deletion destroys, for the page that asks to confirm it."""

from collections import Counter

from django.db.models import CASCADE, Model, QuerySet

from courses import models

# Made from other rows, or a mere part of one. Whatever is not named here is listed.
_UNLISTED: set[type[Model]] = {
    *(models.Passage, models.Embedding, models.IndexBuild, models.CacheEntry, models.DailyTotals),
    models.StaffMessage,
    *(models.OutcomeDetail, models.Turn, models.ApprovedSource, models.CalibrationPolicy, models.ComponentFailure),
}
_NAMES: dict[type[Model], str] = {
    models.RoutingOutcome: "questions that were asked, with their answers, ratings and marks",
    models.StaffQuestion: "questions sent to the staff, with their replies",
    models.MaterialVersion: "uploaded files, earlier versions included",
    models.MaterialEvent: "entries in materials' histories",
    models.Archive: "reports on uploaded archives",
    models.Membership: "places on the staff",
    models.MonthlySpending: "months' records of spending",
}


def destroyed_with(rows: QuerySet) -> Counter[str]:
    """How many rows of each kind go with these, by the kind's name."""
    counts: Counter[str] = Counter()
    for relation in rows.model._meta.related_objects:
        model = relation.related_model
        if relation.on_delete is CASCADE and model not in _UNLISTED:
            theirs = model._default_manager.filter(**{f"{relation.field.name}__in": rows.values("pk")})
            counts[_NAMES.get(model) or str(model._meta.verbose_name_plural)] += theirs.count()
            counts += destroyed_with(theirs)
    return +counts
