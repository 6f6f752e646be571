"""Adding askcourse to an LMS."""

import jwt

from courses.models import Course, Membership
from courses.models.lti import LtiCourseLink, LtiPlatform
from tests.api.lti.lms import INSTRUCTOR

ADD = "/admin/courses/ltiplatform/add/"
CANVAS = {
    "name": "Canvas",
    "issuer": "https://canvas.instructure.com",
    "client_id": "10000000000001",
    "authorization_url": "https://canvas.example.edu/api/lti/authorize_redirect",
    "key_set_url": "https://canvas.example.edu/api/lti/security/jwks",
}


def test_the_form_shows_the_addresses_and_registers_a_platform(admin_client, settings):
    settings.ASKCOURSE_URL = "https://ask.example.edu"

    page = admin_client.get(ADD).text
    insecure = admin_client.post(ADD, CANVAS | {"key_set_url": "http://canvas.example.edu/jwks"})
    admin_client.post(ADD, CANVAS)

    assert all(f"https://ask.example.edu/lti/{end}<" in page for end in ("login", "launch", "jwks.json", "canvas.json"))
    assert "must start with https" in insecure.text
    assert "already exists" in admin_client.post(ADD, CANVAS).text
    assert LtiPlatform.objects.get().client_id == CANVAS["client_id"]


def test_the_canvas_configuration_asks_for_names_alone_and_leads_to_a_lasting_public_key(client, db):
    configuration = client.get("/lti/canvas.json").json()
    keys = client.get(configuration["public_jwk_url"]).json()

    canvas = configuration["extensions"][0]
    assert (configuration["scopes"], canvas["privacy_level"]) == ([], "name_only")
    assert canvas["settings"]["placements"][0].items() >= {("placement", "course_navigation"), ("default", "disabled")}
    assert configuration["oidc_initiation_url"] == "http://testserver/lti/login"
    assert keys == client.get(configuration["public_jwk_url"]).json()
    assert keys["keys"][0].keys() == {"kty", "n", "e", "kid", "alg", "use"}
    assert jwt.PyJWKSet.from_dict(keys).keys[0].key.key_size == 2048


def test_an_instructor_relinks_only_to_a_course_that_they_teach_and_sees_no_platform(lms, launch):
    launch(user="stranger", roles=[INSTRUCTOR], context="theirs")
    teacher = launch(user="t", roles=[INSTRUCTOR])
    taught, assisted = Course.objects.create(code="TAUGHT"), Course.objects.create(code="ASSISTED")
    Membership.objects.create(course=taught, user=teacher.wsgi_request.user, role="instructor")
    Membership.objects.create(course=assisted, user=teacher.wsgi_request.user, role="assistant")

    def relink(context, course):
        link = LtiCourseLink.objects.get(context_id=context)
        teacher.client.handler.enforce_csrf_checks = False
        teacher.client.post(f"/admin/courses/lticourselink/{link.pk}/change/", {"course": course.pk})
        return launch(context=context).context["course"] == course

    assert not relink("context-1", assisted) and not relink("theirs", taught)
    assert relink("context-1", taught)
    for address in (ADD, "/admin/courses/ltiplatform/", f"/admin/courses/ltiplatform/{lms.platform.pk}/change/"):
        assert teacher.client.get(address).status_code == 403
