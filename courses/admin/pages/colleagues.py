"""A course's staff. Instructors change the list; assistants only see it."""

from django import forms
from django.contrib import messages
from django.contrib.auth.forms import UsernameField
from django.contrib.auth.validators import UnicodeUsernameValidator
from django.core.exceptions import PermissionDenied
from django.http import HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404, redirect

from courses import access
from courses.admin.support.scoping import course_page, ids, posted, require_instructor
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
        help_text="Assistants can do everything but change the staff and copy the course.",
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
            raise PermissionDenied
    elif form.is_valid():
        try:
            user = colleagues.add_colleague(course, **form.cleaned_data).user
        except InvalidInput as error:
            form.add_error("username", str(error))
        else:
            messages.success(request, f"{user.username} is now on the staff.")
            form, invited = ColleagueForm(), None if form.cleaned_data["has_account"] else user
    return course_page(
        request,
        course,
        "staff",
        "staff",
        form=form,
        members=[(member, colleagues.is_invited(member.user)) for member in members],
        instructs=access.instructed_courses(request.user).filter(pk=course.pk).exists(),
        invited=invited,
        link=invited and colleagues.password_link(invited, request.build_absolute_uri("/")),
    )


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
