import json
import re

import pytest
from django.core.files.uploadedfile import SimpleUploadedFile

from courses.services.ask import ask
from courses.services.students.addresses import at_time

CAPTIONS = "00:00:01,000 --> 00:00:04,000\nWelcome back.\n\n00:12:34,000 --> 00:12:38,000\nThe exam is in room Z91."
ROOM, RECORDING = "Which room is the exam in?", "https://media.example.edu/talk.mp4"


@pytest.mark.parametrize(
    ("address", "timed"),
    [
        ("https://www.youtube.com/watch?v=abc&t=5s", "https://www.youtube.com/watch?v=abc&t=754"),
        ("https://youtu.be/abc", "https://youtu.be/abc?t=754"),
        ("https://www.youtube.com/embed/abc", "https://www.youtube.com/embed/abc?start=754"),
        ("https://a.edu/Panopto/Pages/Viewer.aspx?id=1", "https://a.edu/Panopto/Pages/Viewer.aspx?id=1&start=754"),
        ("https://a.edu/media/Heaps/1_ab12cd34", "https://a.edu/media/Heaps/1_ab12cd34?st=754"),
        ("https://a.edu/talk.mp4?key=a%2Fb#t=3", "https://a.edu/talk.mp4?key=a%2Fb#t=754"),
        ("https://a.edu/#/talks/3", "https://a.edu/#/talks/3"),
        ("", ""),
    ],
)
def test_a_recording_opens_at_the_time_in_its_players_own_way(address, timed):
    assert (at_time(address, 754), at_time(address, None)) == (timed, address)


def test_ingest_sets_an_address_which_stays_and_reaches_citations_and_their_page(
    make_course, command, write_files, client
):
    course, folder = make_course(configure=["verdict.caveat=0.01"]), write_files({"talk.srt": CAPTIONS})

    refused = command("ingest", "CS101", folder, "--url", "javascript:alert(1)")
    assert refused.status == 1 and "http" in refused.err and not course.materials.exists()
    command("ingest", "CS101", folder, "--url", RECORDING)
    command("ingest", "CS101", folder)

    cited = json.loads(command("ask", "CS101", ROOM, "--json").out)["citations"][-1]
    timed = f"{RECORDING}#t={cited['locator']['seconds']}"
    assert (cited["material_id"], cited["external_id"], cited["source_url"]) == (course.materials.get().pk, "", timed)
    assert f'href="{timed}"' in client.get(cited["url"]).text
    command("ingest", "CS101", folder, "--url", "")
    assert ask("CS101", ROOM)["citations"][-1]["source_url"] == ""


def test_rest_and_the_admin_set_an_address_and_refuse_a_bad_one(make_course, bearer, client, staff_client):
    course = make_course()
    headers, route = bearer(course, manage=True), "/api/v1/courses/CS101/materials/"
    upload = {"file": SimpleUploadedFile("talk.srt", CAPTIONS.encode()), "source_url": RECORDING}

    stored = client.post(route, upload, headers=headers).json()

    def patch(address):
        return client.patch(f"{route}{stored['id']}/", {"source_url": address}, "application/json", headers=headers)

    assert stored["source_url"] == RECORDING and patch("").json()["source_url"] == ""
    for bad in ("data:text/html,a", "https://me:secret@a.edu/", "https://[", "https://a.edu/a b", "a.edu"):
        assert "source_url" in patch(bad).json()["errors"]
    admin, page = staff_client(course), f"/admin/courses/material/{stored['id']}/change/"
    hidden = dict(re.findall(r'type="hidden" name="([^"]+)" value="([^"]*)"', admin.get(page).text))
    assert admin.post(page, hidden | {"source_url": "ftp://a.edu/talk"}).status_code == 200
    admin.post(page, hidden | {"source_url": "http://lms/talk"})
    assert course.materials.get().source_url == "http://lms/talk"
