"""The claims of a launch whose signature has been checked."""

from collections.abc import Collection
from typing import Annotated, Literal

from pydantic import AfterValidator, BaseModel, Field, ValidationError

from courses.models import Membership
from courses.models.lti import ID_LENGTH, LtiPlatform
from courses.services.accounts.lti import Launch, LaunchRefused
from ragcore.text.cleaning import clean_text

_CLAIM = "https://purl.imsglobal.org/spec/lti/claim/"
# Only these are roles in the course. An institution's Instructor is sent even in a course that they take as a student.
_COURSE_ROLE = "http://purl.imsglobal.org/vocab/lis/v2/membership"
_ASSISTING = ("TeachingAssistant", "Grader")  # sub-roles of Instructor, which is sent with them
_LMS_ADMINISTRATOR = ("/institution/person#Administrator", "/system/person#Administrator", "/system/person#SysAdmin")

_Id = Annotated[str, Field(max_length=ID_LENGTH, pattern=r"^[^\x00-\x1f]+$")]
_Words = Annotated[str | None, AfterValidator(lambda text: " ".join(clean_text(text or "").split()))]


class _ResourceLink(BaseModel):
    id: _Id


class _Context(BaseModel):
    id: _Id
    label: _Words = None
    title: _Words = None


class _Claims(BaseModel):
    message_type: Literal["LtiResourceLinkRequest"]
    version: Literal["1.3.0"]
    deployment_id: _Id
    target_link_uri: str
    resource_link: _ResourceLink
    context: _Context
    roles: list[str]
    sub: _Id
    name: _Words = None
    given_name: _Words = None
    family_name: _Words = None


def read_launch(token: dict[str, object], platform: LtiPlatform, origin: str) -> Launch:
    named = {name.removeprefix(_CLAIM): value for name, value in token.items() if name.startswith(_CLAIM)}
    person = {name: token.get(name) for name in ("sub", "name", "given_name", "family_name")}
    try:
        claims = _Claims.model_validate(named | person)
    except ValidationError as error:
        fault = error.errors()[0]
        if fault["loc"] == ("context",):
            raise LaunchRefused("The launch names no course. Open askcourse from inside a course.") from None
        claim = ".".join(map(str, fault["loc"]))
        raise LaunchRefused(f"The launch's claim '{claim}' cannot be used: {fault['msg']}.") from None
    if not platform.any_deployment and claims.deployment_id not in platform.deployments:
        raise LaunchRefused(
            f"The deployment '{claims.deployment_id}' is not registered. "
            "An administrator can add it to the LTI platform in askcourse's admin."
        )
    check_target(claims.target_link_uri, origin)
    context = claims.context
    return Launch(
        platform=platform,
        deployment_id=claims.deployment_id,
        context_id=context.id,
        label=context.label or "",
        title=context.title or "",
        subject=claims.sub,
        name=claims.name or " ".join(filter(None, (claims.given_name, claims.family_name))),
        staff_role=_staff_role(claims.roles),
    )


def check_target(address: str, origin: str) -> None:
    if not f"{address}/".lower().startswith(f"{origin}/".lower()):
        raise LaunchRefused(f"The launch is meant for another site: its target does not start with {origin}/.")


def _staff_role(roles: Collection[str]) -> Membership.Role | None:
    def holds(*names: str) -> bool:
        return any(f"{_COURSE_ROLE}#{name}" in roles for name in names)

    def holds_a_kind_of(start: str) -> bool:
        return any(role.startswith(f"{_COURSE_ROLE}/{start}") for role in roles)

    if any(holds_a_kind_of(f"Instructor#{kind}") for kind in _ASSISTING):
        return Membership.Role.ASSISTANT
    if holds("Instructor", "Administrator"):
        return Membership.Role.INSTRUCTOR
    if holds("ContentDeveloper") or holds_a_kind_of("Instructor#"):
        return Membership.Role.ASSISTANT
    if holds("Learner", "Mentor") or holds_a_kind_of("Learner#"):
        return None
    if any(role.endswith(_LMS_ADMINISTRATOR) for role in roles):
        raise LaunchRefused(
            "askcourse is installed correctly. You administer the LMS, but have no role in this course, and only that "
            "counts here. Enrol in it as a teacher or a student, or have one of its teachers open askcourse."
        )
    raise LaunchRefused("You have no role in this course. Enrol in it, then open askcourse again.")
