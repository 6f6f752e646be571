"""What a platform reads when askcourse is added to it."""

import hashlib
from urllib.parse import urlsplit

from django.http import HttpRequest, JsonResponse
from django.urls import reverse
from django.views.decorators.http import require_safe
from jwt.algorithms import RSAAlgorithm

from api.pages import origin_of
from courses.services.accounts import lti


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
    placements = [
        {"placement": place, "message_type": "LtiResourceLinkRequest", "target_link_uri": launch}
        for place in ("course_navigation", "link_selection")
    ]
    canvas = {
        "platform": "canvas.instructure.com",
        "domain": urlsplit(origin).netloc,
        "tool_id": "askcourse",
        "privacy_level": "anonymous",  # no names and no email addresses
        "settings": {"text": "Ask the course", "placements": placements},
    }
    return JsonResponse(
        {
            "title": "askcourse",
            "description": "Answers students' questions from the course's own materials, with citations.",
            "oidc_initiation_url": origin + reverse("lti:login"),
            "target_link_uri": launch,
            "public_jwk_url": origin + reverse("lti:keys"),
            "scopes": [],
            "custom_fields": {},
            "extensions": [canvas],
        },
        json_dumps_params={"indent": 2},
    )
