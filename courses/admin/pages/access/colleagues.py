"""A course's staff. Instructors change the list; assistants only see it."""

from typing import Any, cast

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


class NameForm(forms.Form):
    own_name = forms.CharField(label="Your name", max_length=150)


def view(request: HttpRequest, course: Course) -> HttpResponse:
    viewer = cast(User, request.user)
    if "own_name" in request.POST:
        return _rename(request, viewer, course)
    if request.method == "POST":
        require_instructor(request, course)
    form, invited = ColleagueForm(posted(request) if "username" in request.POST else None), None
    members = course.memberships.select_related("user")
    if "remove" in request.POST:
        return _remove(request, get_object_or_404(members, pk__in=ids([request.POST["remove"]])))
    for role in Membership.Role:
        if role in request.POST:
            return _change_role(request, get_object_or_404(members, pk__in=ids([request.POST[role]])), role)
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
        members=sorted((_row(viewer, member) for member in members), key=lambda row: row["name"].casefold()),
        name_form=colleagues.comes_by_lms_alone(viewer) and NameForm(initial={"own_name": viewer.get_full_name()}),
        instructs=access.instructs(request.user, course),
        invited=invited,
        link=invited and colleagues.password_link(invited, request.build_absolute_uri("/"), sent.first_at),
    )


def _row(viewer: User, member: Membership) -> dict[str, Any]:
    return {
        "member": member,
        "name": colleagues.name_of(member.user),
        "waiting": colleagues.is_invited(member.user),
        "may_get_link": colleagues.may_issue_link(viewer, member.user),
    }


def _rename(request: HttpRequest, viewer: User, course: Course) -> HttpResponse:
    if (form := NameForm(request.POST)).is_valid():
        colleagues.rename(viewer, form.cleaned_data["own_name"])
    else:
        messages.error(request, "A name has 1 to 150 characters.")
    return redirect("admin:courses_course_staff", course.pk)


def _change_role(request: HttpRequest, member: Membership, role: str) -> HttpResponse:
    try:
        colleagues.change_role(member, role)
        messages.success(request, f"{colleagues.name_of(member.user)} is now an {role}.")
    except InvalidInput as error:
        messages.error(request, str(error))
    return redirect("admin:courses_course_staff", member.course_id)


def _named(members: QuerySet[Membership], username: str) -> User:
    named = members.filter(user__username__iexact=username)
    if not (member := named.filter(user__username=username).first() or named.first()):
        raise Http404  # removed since the form was first sent
    return member.user


def _remove(request: HttpRequest, member: Membership) -> HttpResponse:
    name = colleagues.name_of(member.user)
    try:
        colleagues.remove_colleague(member)
        messages.success(request, f"{name} is no longer on the staff of {member.course.code}.")
        if member.from_lms:
            messages.warning(request, "They can come back from the LMS for as long as they are staff there.")
    except InvalidInput as error:
        messages.error(request, str(error))
    if access.staffed_courses(request.user).filter(pk=member.course_id).exists():
        return redirect("admin:courses_course_staff", member.course_id)
    return redirect("admin:index")
