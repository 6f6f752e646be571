"""LTI Dynamic Registration: an LMS opens an operator's invitation, and the two sides exchange their settings."""

import logging
import re
from typing import Annotated, TypeVar
from urllib.parse import unquote

import pydantic
from django.core.exceptions import ValidationError
from django.http import HttpRequest, HttpResponse
from django.views.decorators.http import require_GET
from pydantic import AliasPath, BaseModel, ConfigDict, Field

from api.lti.fetching import guarded_request
from api.lti.registration import TOOL_CONFIGURATION, client_metadata
from api.lti.steps import step
from api.pages import OUR_SCRIPT_RUNS, notice, origin_of, page
from courses.models import LtiPlatform
from courses.models.lti import ID_LENGTH
from courses.services.accounts import lti_invitations
from ragcore import InvalidInput, SourceError
from ragcore.text.cleaning import clean_text

logger = logging.getLogger(__name__)

_PLATFORM_CONFIGURATION = "https://purl.imsglobal.org/spec/lti-platform-configuration"
_Id = Annotated[str, Field(max_length=ID_LENGTH, pattern=r"^[^\x00-\x1f]+$")]
_Reply = TypeVar("_Reply", bound=BaseModel)


class _Configuration(BaseModel):
    issuer: _Id
    authorization_endpoint: str
    registration_endpoint: str
    jwks_uri: str
    product: str = Field("", validation_alias=AliasPath(_PLATFORM_CONFIGURATION, "product_family_code"))


class _Registration(BaseModel):
    model_config = ConfigDict(coerce_numbers_to_str=True)

    client_id: _Id
    deployment_id: _Id | None = None  # where Canvas puts it
    tool_deployment_id: _Id | None = Field(None, validation_alias=AliasPath(TOOL_CONFIGURATION, "deployment_id"))


@require_GET
@step
def register(request: HttpRequest, secret: str) -> HttpResponse:
    if "openid_configuration" not in request.GET:
        advice = (
            "This address is for the LMS to open. Paste it in Canvas under Developer Keys › LTI Registration, "
            "or in Moodle under Manage tools › Add LTI Advantage."
        )
        return notice(request, "Add askcourse to your LMS", advice, status=200)
    address, token = request.GET["openid_configuration"], request.GET.get("registration_token", "")
    try:
        with lti_invitations.accepting(secret) as invitation:
            configuration = _configuration_at(address, token)
            platform = _register(invitation.name, configuration, token, origin_of(request))
    except (InvalidInput, SourceError) as error:
        logger.info("An LTI registration failed: %r", str(error))
        return notice(request, "askcourse could not be registered", str(error), status=400)
    context = {"platform": platform, "product": configuration.product}
    response = page(request, "lti/registered", context, policy=OUR_SCRIPT_RUNS)
    response["Cross-Origin-Opener-Policy"] = "unsafe-none"  # an LMS that opened a window waits for its message
    return response


def _configuration_at(address: str, token: str) -> _Configuration:
    """It must lie below its issuer. Accounts go by the issuer, so a platform that claimed another's would get them."""
    if not re.fullmatch(r"[!-~]*", token):
        raise InvalidInput("The LMS's registration token is not valid.")
    configuration = _exchange(_Configuration, "GET", address, token)
    if not _lies_below(address, configuration.issuer):
        raise InvalidInput(
            f"The LMS calls itself {configuration.issuer}, but its configuration is not below that address. "
            "Correct its issuer, or have askcourse's operator register it by hand."
        )
    return configuration


def _lies_below(address: str, issuer: str) -> bool:
    climbs = ".." in unquote(address.partition("?")[0])
    return bool(re.match("https?://[^/]", issuer)) and address.startswith(f"{issuer.rstrip('/')}/") and not climbs


def _register(name: str, configuration: _Configuration, token: str, origin: str) -> LtiPlatform:
    addresses = {"authorization_url": configuration.authorization_endpoint, "key_set_url": configuration.jwks_uri}
    try:
        LtiPlatform(name=name, issuer=configuration.issuer, **addresses).clean_fields(exclude=["client_id"])
    except ValidationError as error:
        raise InvalidInput(f"An address in the LMS's configuration cannot be used. {error.messages[0]}") from None
    metadata = client_metadata(origin, configuration.product)
    registered = _exchange(_Registration, "POST", configuration.registration_endpoint, token, metadata)
    deployment = registered.deployment_id or registered.tool_deployment_id or ""
    # In Canvas each later installation of the institution's key is a deployment of its own.
    any_deployment = configuration.product == "canvas" or not deployment
    settings = {"name": name, "deployment_ids": deployment, "any_deployment": any_deployment, "by_invitation": True}
    known_by = {"issuer": configuration.issuer, "client_id": registered.client_id}
    return LtiPlatform.objects.get_or_create(**known_by, defaults=settings | addresses)[0]


def _exchange(shape: type[_Reply], method: str, address: str, token: str, body: object = None) -> _Reply:
    response = guarded_request(method, address, token, body)
    if not 200 <= response.status < 300:
        # Only a refusal of our own request is quoted. What a GET found could be any page of a listed host.
        said = " ".join(clean_text(response.content.decode(errors="replace")).split()) if body else ""
        quoted = f": “{(said.replace(token, '…') if token else said)[:200]}”" if said else ""
        raise InvalidInput(f"The LMS answered with status {response.status}{quoted}. Start again from the LMS.")
    try:
        return shape.model_validate(response.json())
    except pydantic.ValidationError as error:
        fault = error.errors()[0]
        field = fault["loc"][-1] if fault["loc"] else "its content"
        raise InvalidInput(f"The LMS's reply cannot be used ({field}: {fault['msg']}).") from None
