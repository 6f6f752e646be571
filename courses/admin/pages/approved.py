"""The pages on which staff write and keep approved answers."""

from collections.abc import Mapping
from contextlib import suppress
from typing import Any

from django import forms
from django.contrib import messages
from django.core.paginator import Paginator
from django.http import HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404, redirect
from django.urls import reverse

from courses import access
from courses.admin.support.fields import ChangesOnlyForm, LinesField, MomentField
from courses.admin.support.scoping import course_page, ids, posted, search_words, who
from courses.models import ApprovedAnswer, ApprovedSource, Course, Material, MaterialVersion, RoutingOutcome
from courses.services.review import approved, review, staff_questions
from courses.services.review.matching import similar_approved
from ragcore import AskcourseError, InvalidInput
from ragcore.stages.admit import LONGEST
from ragcore.text.question_keys import normalised
from ragcore.values.answer import Status

ANSWERS_A_PAGE = 50
MOST_WORDINGS_OFFERED = 12
MOST_SIMILAR_OFFERED = 3


class AnswerForm(ChangesOnlyForm):
    questions = LinesField(
        label="Question",
        help_text="Students see the first line as the question that you answered, so keep it general. "
        "Other wordings can follow, one on each line.",
    )

    class Meta:
        model = ApprovedAnswer
        fields = ["questions", "text", "release_at", "withdraw_at"]
        field_classes = {"release_at": MomentField, "withdraw_at": MomentField}
        widgets = {"text": forms.Textarea({"rows": 5, "dir": "auto"})}
        help_texts = {"text": "Students get exactly this, marked as from the course staff."}

    def clean_questions(self) -> list[str]:
        ticked = self.data.getlist("also") if hasattr(self.data, "getlist") else []
        wordings = [*self.cleaned_data["questions"], *LinesField().to_python(ticked)]
        if not all(2 <= len(wording) <= LONGEST and "\0" not in wording for wording in wordings):
            raise forms.ValidationError(f"A question has 2 to {LONGEST:,} characters.")
        return list(dict.fromkeys(wordings))


class SourceForm(forms.Form):
    use = forms.BooleanField(required=False)
    material = forms.TypedChoiceField(coerce=int, required=False)
    quote = forms.CharField(
        required=False, widget=forms.Textarea({"rows": 3, "dir": "auto", "aria-label": "Quotation"})
    )
    heading = forms.CharField(required=False, widget=forms.HiddenInput)

    def __init__(self, *args: Any, materials: Mapping[int, Material], **kwargs: Any) -> None:
        super().__init__(*args, **kwargs)
        self._materials = materials
        named = [(pk, _marked_name(material)) for pk, material in materials.items()]
        self.fields["material"].choices = [("", "Choose a material"), *named]  # type: ignore[attr-defined]
        self.fields["material"].widget.attrs["aria-label"] = "Material"
        for field in self.fields.values():
            field.show_hidden_initial = True
        self.source: ApprovedSource | None = None

    @property
    def why_hidden(self) -> str:
        chosen = [self._materials.get(pk) for pk in ids([str(self["material"].value())])]
        return "".join(access.why_hidden(material) for material in chosen if material)

    def clean(self) -> None:
        given = self.cleaned_data
        if not given.get("use") or self.errors:
            return
        if not given["material"] or not given["quote"]:
            raise forms.ValidationError("Choose the material and give its words, or clear the box.")
        try:
            self.source = approved.source_in(
                self._materials[given["material"]], given["quote"], given["heading"] or None
            )
        except InvalidInput as error:
            raise forms.ValidationError(str(error)) from None


def _marked_name(material: Material) -> str:
    return f"{material.name} ({hidden})" if (hidden := access.why_hidden(material)) else material.name


SourceForms = forms.formset_factory(SourceForm, extra=1, max_num=30, absolute_max=30)


def add_address(outcome: RoutingOutcome) -> str:
    return f"{reverse('admin:courses_course_approve', args=[outcome.course_id])}?outcome={outcome.pk}"


def list_view(request: HttpRequest, course: Course) -> HttpResponse:
    sought = search_words(request)
    answers = approved.holding(approved.with_sources(course), sought)
    page = Paginator(answers, ANSWERS_A_PAGE).get_page(request.GET.get("page"))
    lines = [(answer, approved.standing(answer)) for answer in page]
    return course_page(request, course, "approved", "approved answers", page=page, lines=lines, sought=sought)


def add_view(request: HttpRequest, course: Course) -> HttpResponse:
    """Starts from a question that was asked, or from one that staff type."""
    answer, typed = ApprovedAnswer(course=course), search_words(request, "question")[:LONGEST]
    cited: list[dict[str, Any]] = []
    answer.questions, also = [typed] if typed else [], []
    if outcome := _outcome(request, course):
        given = approved.given_for(outcome)
        if given and "separate" not in request.GET and request.method != "POST":
            return redirect(
                f"{reverse('admin:courses_course_answer', args=[course.pk, given.pk])}?outcome={outcome.pk}"
            )
        answer.questions, (answer.text, cited) = [outcome.question], _draft(outcome)
        groups = review.troubled_groups(course)
        group = next((group for group in groups if any(asked.pk == outcome.pk for asked in group.members)), None)
        also = [text for text in [group.question, *group.other_wordings] if text != outcome.question] if group else []
    drawn_from = course.materials.filter(name__in=[one["material"] for one in cited])
    hidden = [(material.name, reason) for material in drawn_from if (reason := access.why_hidden(material))]
    ticks = {"also": also[:MOST_WORDINGS_OFFERED], "ticked": request.POST.getlist("also")}
    return _edit(request, course, answer, cited, hidden_draft=hidden, **ticks)


def _outcome(request: HttpRequest, course: Course) -> RoutingOutcome | None:
    """The question from which staff came to the form."""
    if "outcome" not in request.GET:
        return None
    return get_object_or_404(course.outcomes, pk__in=ids([request.GET["outcome"]]))


def _draft(outcome: RoutingOutcome) -> tuple[str, list[dict[str, Any]]]:
    if replies := staff_questions.replies_in_one(getattr(outcome, "staff_question", None)):
        return replies, []
    if outcome.status == Status.REFUSED or outcome.from_staff or not hasattr(outcome, "detail"):
        return "", []
    return outcome.detail.answer, outcome.detail.citations


def change_view(request: HttpRequest, course: Course, pk: int) -> HttpResponse:
    answer = get_object_or_404(approved.with_sources(course), pk=pk)
    if "delete" in request.POST:
        answer.delete()
        messages.success(request, "The approved answer is deleted.")
        return redirect("admin:courses_course_approved", course.pk)
    if "wording" in request.POST:
        try:
            approved.add_wording(answer, request.POST["wording"], who(request))
        except InvalidInput as error:
            messages.error(request, str(error))
            return redirect("admin:courses_course_answer", course.pk, pk)
        return _saved(request, answer, "The wording is added.")
    sources = answer.sources.all()
    lost = [source for source in sources if not (source.found and source.material_id)]
    cited = [{"material": s.material_name, "quote": s.quote, "locator": s.locator} for s in sources if s not in lost]
    return _edit(request, course, answer, cited, lost=lost, standing=approved.standing(answer))


def _edit(
    request: HttpRequest, course: Course, answer: ApprovedAnswer, cited: list[dict[str, Any]], **context: object
) -> HttpResponse:
    data, materials = posted(request), course.materials.filter(current__state=MaterialVersion.State.READY)
    offered = _offered(course, answer, cited) if data is None else []
    form = AnswerForm(data, instance=answer)
    sources = SourceForms(data, initial=offered, form_kwargs={"materials": materials.order_by("name").in_bulk()})
    outcome, similar = _outcome(request, course), []
    if form.is_valid() and sources.is_valid():
        given = [row.source for row in sources if row.source]
        if answer.pk and not sources.has_changed():  # a colleague may have changed them since the form was opened
            given = [source for source in answer.sources.all() if source.found and source.material_id]
        try:
            approved.save_approved(form.save(commit=False), given, who(request))
            return _saved(request, answer, "The answer is approved.")
        except approved.AlreadyAnswered as clash:
            if not answer.pk and approved.is_twin(answer, clash.answer):  # the form was sent twice
                return _saved(request, clash.answer, "The answer is approved.")
            form.add_error("questions", str(clash))
            similar = [clash.answer]
        except InvalidInput as error:
            form.add_error("text", str(error))
    if not answer.pk and any(answer.questions):
        context |= _offers(course, answer.questions[0], similar)
    title = "approved answer" if answer.pk else "approve an answer"
    return course_page(
        request, course, "approve", title, form=form, sources=sources, answer=answer, outcome=outcome, **context
    )


def _saved(request: HttpRequest, answer: ApprovedAnswer, done: str) -> HttpResponse:
    course = answer.course
    if outcome := _outcome(request, course):
        review.settle(review.troubled(course).filter(pk=outcome.pk))
    messages.success(request, done)
    if reason := approved.standing(approved.with_sources(course).get(pk=answer.pk)).reason:
        messages.warning(request, f"Students do not get it now. {reason}")
    return redirect("admin:courses_course_approved", course.pk)


def _offers(course: Course, wording: str, first: list[ApprovedAnswer]) -> dict[str, object]:
    """The answers that staff may rather edit, or add this wording to."""
    known = approved.with_sources(course).in_bulk()
    same = approved.by_wording(known.values()).get(normalised(wording), [])
    close: list[ApprovedAnswer] = []
    with suppress(AskcourseError):  # the form has to work while the course's components do not
        close = similar_approved(course, wording)
    offered = [pk for pk in dict.fromkeys(one.pk for one in [*first, *same, *close]) if pk in known][
        :MOST_SIMILAR_OFFERED
    ]
    similar = [(known[pk], approved.standing(known[pk]), bool(known[pk].questions and not same)) for pk in offered]
    return {"wording": wording, "similar": similar}


def _offered(course: Course, answer: ApprovedAnswer, cited: list[dict[str, Any]]) -> list[dict[str, Any]]:
    """What it cites, ticked; then the closest other passages."""
    closest = approved.closest_passages(course, answer.questions[0]) if answer.questions else []
    quotes = [(True, one, one["quote"]) for one in cited] + [(False, one, one["text"]) for one in closest]
    named = dict(course.materials.filter(name__in=[one["material"] for _, one, _ in quotes]).values_list("name", "pk"))
    return [
        {"use": use, "material": named.get(one["material"]), "quote": quote, "heading": one["locator"].get("heading")}
        for use, one, quote in quotes
        if use or not any(known["quote"] in quote for known in cited)
    ]
