"""What a platform reads when askcourse is added to it."""

import hashlib
from urllib.parse import urlsplit

from django.http import HttpRequest, JsonResponse
from django.urls import reverse
from django.views.decorators.http import require_safe
from jwt.algorithms import RSAAlgorithm

from api.pages import origin_of
from courses.services.accounts import lti

NAME = "askcourse"
LABEL = "Ask the course"
DESCRIPTION = "Answers students' questions from the course's own materials, with citations."
CANVAS_PRIVACY = "name_only"  # so that colleagues know each other; a learner's name is not kept
TOOL_CONFIGURATION = "https://purl.imsglobal.org/spec/lti-tool-configuration"
_CANVAS = "https://canvas.instructure.com/lti/"


@require_safe
def key_set(request: HttpRequest) -> JsonResponse:
    key = RSAAlgorithm.to_jwk(lti.public_key(), as_dict=True)
    key_id = hashlib.sha256(key["n"].encode()).hexdigest()[:16]
    public = {name: key[name] for name in ("kty", "n", "e")}
    return JsonResponse({"keys": [public | {"kid": key_id, "alg": "RS256", "use": "sig"}]})


@require_safe
def canvas_configuration(request: HttpRequest) -> JsonResponse:
    origin = origin_of(request)
    launch = origin + reverse("lti:launch")
    message = {"message_type": "LtiResourceLinkRequest", "target_link_uri": launch}
    placements = [
        message | {"placement": "course_navigation", "default": "disabled"},  # until a teacher enables it
        message | {"placement": "link_selection"},
    ]
    canvas = {
        "platform": "canvas.instructure.com",
        "domain": urlsplit(origin).netloc,
        "tool_id": "askcourse",
        "privacy_level": CANVAS_PRIVACY,
        "settings": {"text": LABEL, "placements": placements},
    }
    return JsonResponse(
        {
            "title": NAME,
            "description": DESCRIPTION,
            "oidc_initiation_url": origin + reverse("lti:login"),
            "target_link_uri": launch,
            "public_jwk_url": origin + reverse("lti:keys"),
            "scopes": [],
            "custom_fields": {},
            "extensions": [canvas],
        },
        json_dumps_params={"indent": 2},
    )


def client_metadata(origin: str, product: str) -> dict[str, object]:
    """The same for dynamic registration. `product` is the platform's family, such as canvas."""
    launch = origin + reverse("lti:launch")
    message = {"type": "LtiResourceLinkRequest", "target_link_uri": launch, "label": LABEL}
    tool: dict[str, object] = {
        "domain": urlsplit(origin).netloc,
        "target_link_uri": launch,
        "description": DESCRIPTION,
        "claims": ["iss", "sub", "name"],
        "messages": [message],
    }
    if product == "canvas":
        navigation = {"placements": ["course_navigation"], f"{_CANVAS}course_navigation/default_enabled": False}
        tool["messages"] = [message | navigation, message | {"placements": ["link_selection"]}]
        tool[f"{_CANVAS}privacy_level"] = CANVAS_PRIVACY
    return {
        "application_type": "web",
        "grant_types": ["client_credentials", "implicit"],
        "response_types": ["id_token"],
        "client_name": NAME,
        "initiate_login_uri": origin + reverse("lti:login"),
        "redirect_uris": [launch],
        "jwks_uri": origin + reverse("lti:keys"),
        "token_endpoint_auth_method": "private_key_jwt",
        "scope": "",
        TOOL_CONFIGURATION: tool,
    }
