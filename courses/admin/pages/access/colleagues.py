"""A course's staff. Instructors change the list; assistants only see it."""

from django import forms
from django.contrib import messages
from django.contrib.auth.forms import UsernameField
from django.contrib.auth.models import User
from django.contrib.auth.validators import UnicodeUsernameValidator
from django.core.exceptions import PermissionDenied
from django.db.models import QuerySet
from django.http import Http404, HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404, redirect

from courses import access
from courses.admin.support.scoping import course_page, ids, posted, require_instructor
from courses.admin.support.submissions import once
from courses.models import Course, Membership
from courses.services.accounts import colleagues
from ragcore import InvalidInput


class ColleagueForm(forms.Form):
    username = UsernameField(
        max_length=150,
        validators=[UnicodeUsernameValidator()],
        help_text="What they will sign in with. Their email address is a good choice.",
    )
    role = forms.ChoiceField(
        choices=Membership.Role,
        initial=Membership.Role.ASSISTANT,
        help_text="Assistants can do everything but change the staff or the class link, and copy the course.",
    )
    has_account = forms.BooleanField(label="They already sign in here", required=False)


def view(request: HttpRequest, course: Course) -> HttpResponse:
    if request.method == "POST":
        require_instructor(request, course)
    form, invited = ColleagueForm(posted(request) if "username" in request.POST else None), None
    members = course.memberships.select_related("user").order_by("user__username")
    if "remove" in request.POST:
        return _remove(request, get_object_or_404(members, pk__in=ids([request.POST["remove"]])))
    if "link" in request.POST:
        invited = get_object_or_404(members, pk__in=ids([request.POST["link"]])).user
        if not colleagues.may_issue_link(request.user, invited):
            raise PermissionDenied("Only an operator can give this colleague a new link.")
        with once(request) as sent:
            if sent.is_first:
                colleagues.end_invitation(invited)
    elif form.is_valid():
        try:
            with once(request) as sent:
                if sent.is_first:
                    colleagues.add_colleague(course, **form.cleaned_data)
        except InvalidInput as error:
            form.add_error("username", str(error))
        else:
            user = _named(members, form.cleaned_data["username"])
            messages.success(request, f"{user.username} is now on the staff.")
            needs_link = colleagues.is_invited(user) and colleagues.may_issue_link(request.user, user)
            if colleagues.is_invited(user) and not needs_link:
                messages.warning(
                    request, "They had not used their invitation, which has ended. An operator can renew it."
                )
            form, invited = ColleagueForm(), user if needs_link else None
    return course_page(
        request,
        course,
        "staff",
        "staff",
        form=form,
        members=[
            (member, colleagues.is_invited(member.user), colleagues.may_issue_link(request.user, member.user))
            for member in members
        ],
        instructs=access.instructs(request.user, course),
        invited=invited,
        link=invited and colleagues.password_link(invited, request.build_absolute_uri("/"), sent.first_at),
    )


def _named(members: QuerySet[Membership], username: str) -> User:
    named = members.filter(user__username__iexact=username)
    if not (member := named.filter(user__username=username).first() or named.first()):
        raise Http404  # removed since the form was first sent
    return member.user


def _remove(request: HttpRequest, member: Membership) -> HttpResponse:
    name = member.user.username
    try:
        colleagues.remove_colleague(member)
        messages.success(request, f"{name} is no longer on the staff of {member.course.code}.")
    except InvalidInput as error:
        messages.error(request, str(error))
    if access.staffed_courses(request.user).filter(pk=member.course_id).exists():
        return redirect("admin:courses_course_staff", member.course_id)
    return redirect("admin:index")
