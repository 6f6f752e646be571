"""Opening a citation."""

from datetime import timedelta

import time_machine
from django.utils import timezone

from courses.access import Caller
from courses.models import MaterialVersion
from courses.services.ask import ask

NOTES = {"notes.md": "# Rooms\n\nThe exam is in room Z91.\n\n# Parking\n\nType `<script>{{ 7*7 }}</script>` to park."}


def link(caller=None):
    return ask("CS101", "Which room is the exam in?", caller or Caller())["citations"][0]["url"].removesuffix("#quote")


def test_the_quote_is_marked_in_its_surroundings_and_text_stays_text(client, make_course):
    make_course(NOTES)

    response = client.get(link())

    before, _, rest = response.text.partition('<mark id="quote">')
    assert "Z91" in rest.partition("</mark>")[0] and "Z91" not in before
    assert "&lt;script&gt;{{ 7*7 }}" in rest and "<script" not in response.text
    assert "default-src 'none'" in response["Content-Security-Policy"]


def test_a_link_dies_with_age_tampering_hiding_or_replacement(client, make_course, add_files):
    course = make_course(NOTES)
    url = link()

    def statuses(address=url):
        responses = [client.get(address), client.get(f"{address}original")]
        return {response.status_code for response in responses if response.getvalue()}

    assert statuses() == {200}
    assert statuses(url.replace("/sources/W", "/sources/X")) == {404}
    with time_machine.travel(timezone.now() + timedelta(hours=25)):
        assert statuses() == {404} and "expired" in client.get(url).text
    course.materials.update(staff_only=True)
    assert statuses() == {404}
    add_files(course, {"notes.md": "The exam is in room A12."}, build=False, staff_only=False)
    assert statuses() == {404}


def test_a_staff_link_opens_only_for_that_courses_staff(client, make_course, staff_client):
    course = make_course(NOTES, staff_only=True)
    url = link(Caller(staff=True))

    assert client.get(url).status_code == 404
    assert staff_client(make_course(code="OTHER")).get(url).status_code == 404
    assert staff_client(course).get(url).status_code == 200


def test_an_html_original_is_only_a_download(client, make_course):
    make_course({"rooms.html": "<h1>Rooms</h1><p>The exam is in room Z91.</p><script>alert(1)</script>"})
    MaterialVersion.objects.update(withheld=[])

    response = client.get(f"{link()}original")

    assert response["Content-Disposition"].startswith("attachment")
    assert (response["Content-Type"], response["X-Content-Type-Options"]) == ("application/octet-stream", "nosniff")
    assert b"Z91" in response.getvalue()


def test_a_file_from_which_something_was_withheld_is_never_served(client, make_course):
    make_course({"rooms.html": "<h1>Rooms</h1><p>The exam is in room Z91.</p><p hidden>The answer is 42.</p>"})
    url = link()

    page = client.get(url).text

    assert "Z91" in page and "answer is 42" not in page and "original" not in page
    assert client.get(f"{url}original").status_code == 404
