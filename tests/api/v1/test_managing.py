import io
import zipfile

from courses import tasks
from courses.services.index import build_runner

MATERIALS, SYNCED = "courses/CS101/materials/", "courses/CS101/materials/external/files/88%2341/"
LAB = "# Labs\n\nThe lab meets on Fridays in room 14."


def test_a_new_course_joins_only_its_makers_scope(api, api_with, command):
    maker = api_with({"Authorization": f"Bearer {command('apikey', 'lms', '--manage').out.strip()}"})
    assert maker("POST", "courses/", {"code": "Bio 1", "time_zone": "Europe/Berlin"}).status_code == 201
    assert [maker("GET", "courses/BIO 1").status_code, api("GET", "courses/Bio 1/").status_code] == [200, 404]
    assert maker("POST", "courses/", {"code": "cs101"}).status_code == 409
    assert maker("GET", "courses/CS101/").status_code == 404
    assert maker("PATCH", "courses/Bio 1/", {"title": "Cells"}).json()["time_zone"] == "Europe/Berlin"
    assert "time_zone" in maker("PATCH", "courses/Bio 1/", {"time_zone": "Mars"}).json()["errors"]


def test_a_repeated_sync_changes_nothing(api, course):
    def sync(name="lab.md", text=LAB):
        return api.upload("PUT", SYNCED, name, text, metadata='{"week": 1}').json()

    first = sync()
    assert (first["change"], first["state"], first["external_id"]) == ("added", "pending", "files/88#41")
    build_runner.build_now(course)
    assert "Fridays" in api.ask("When does the lab meet?").json()["answer"]
    builds = course.builds.count()

    assert (sync()["change"], course.builds.count()) == ("unchanged", builds)
    assert api.ask("When does the lab meet?").json()["cached"]
    assert api("DELETE", "courses/CS101/cache/").json() == {"removed": 1}
    assert not api.ask("When does the lab meet?").json()["cached"]
    assert [sync("labs.md")[name] for name in ("change", "id")] == ["updated", first["id"]]
    assert sync(text="The lab is cancelled.")["change"] == "replaced"
    assert "Fridays" not in api.ask("When does the lab meet?").text


def test_visibility_is_kept_by_an_upload_and_changed_by_a_patch(api, course):
    api("PATCH", "courses/CS101/", {"time_zone": "Asia/Tokyo"})
    api.upload("PUT", SYNCED, "lab.md", LAB, staff_only="true", release_at="2999-03-01T09:00")
    kept = api.upload("PUT", SYNCED, "lab.md", LAB, staff_only="", release_at="").json()
    assert (kept["staff_only"], kept["release_at"]) == (True, "2999-03-01T00:00:00Z")
    build_runner.build_now(course)
    assert "Fridays" not in api.ask("When does the lab meet?").text
    assert api("PATCH", SYNCED, {"staff_only": False, "release_at": None}).json()["hidden_reason"] == ""
    assert "Fridays" in api.ask("When does the lab meet?").text


def test_bad_uploads_name_their_cause(api, course):
    for fields, cause in [
        ({"metadata": "week=3"}, "JSON"),
        ({"metadata": '{"or": 1}'}, "cannot be a key"),
        ({"metadata": '{"a": {"b": 1}}'}, "A value is"),
        ({"metadata": '{"a": NaN}'}, "number"),
        ({"release_at": "soon"}, "ISO 8601"),
        ({"release_at": "2027-02-01", "withdraw_at": "2027-01-01"}, "after the release"),
        ({"staffonly": "true"}, "no such field"),
        ({"title": ["a", "b"]}, "once"),
    ]:
        response = api.upload("POST", MATERIALS, "lab.md", LAB, **fields)
        assert response.status_code == 400 and cause in response.json()["detail"], fields
    assert api("DELETE", f"{MATERIALS}external/%20/").status_code == 400
    assert course.materials.count() == 1


def test_an_archive_is_polled_and_lists_are_paged(api, course):
    packed = io.BytesIO()
    with zipfile.ZipFile(packed, "w") as archive:
        archive.writestr("lab.md", LAB)
    assert api.upload("PUT", SYNCED, "all.zip", packed.getvalue()).status_code == 400
    waiting = api.upload("POST", MATERIALS, "all.zip", packed.getvalue())
    assert (waiting.status_code, waiting.json()["unpacked_at"]) == (202, None)
    build = api("POST", "courses/CS101/builds/").json()
    tasks.build_index(course.pk)

    assert api("GET", f"courses/CS101/builds/{build['id']}/").json()["state"] == "done"
    report = api("GET", f"courses/CS101/archives/{waiting.json()['id']}/").json()["report"]
    assert [(line["name"], line["result"]) for line in report] == [("lab.md", "taken")]
    page = api("GET", f"{MATERIALS}?page_size=1").json()
    assert (page["count"], len(page["results"])) == (2, 1) and "page=2" in page["next"]


def test_a_calibration_is_polled(api):
    job = api("POST", "courses/CS101/calibrations/", {"dry_run": True}).json()
    tasks.calibrate(job["id"])
    done = api("GET", f"courses/CS101/calibrations/{job['id']}/").json()
    assert (job["state"], done["state"]) == ("queued", "done") and "too few labels" in done["summary"]


def test_feedback_is_a_vote_and_never_a_label(api, course):
    route = f"answers/{api.ask().json()['id']}/feedback/"
    assert [api("POST", route, bad).status_code for bad in ({}, {"rating": 6}, {"label": "right"})] == [400] * 3
    assert api("POST", route, {"correct": False, "rating": 2}).status_code == 204
    assert course.outcomes.values_list("vote", "label").get() == (False, "")
    figures = api("GET", "courses/CS101/metrics/?start=2020-01-01").json()
    assert (figures["mean_rating"], figures["wrong"], figures["unlabelled"]) == (2, 0, 1)
    assert api("GET", "courses/CS101/metrics/?end=2020-01-01").json()["decisions"] == 0
    assert api("GET", "courses/CS101/metrics/?until=2020-01-01").status_code == 400


def test_only_listed_origins_may_call_from_a_browser(client, settings):
    def allowed(origin):
        headers = {"Origin": origin, "Access-Control-Request-Method": "POST"}
        return client.options("/api/v1/courses/CS101/ask/", headers=headers).get("Access-Control-Allow-Origin")

    assert allowed("https://lms.example.edu") is None
    settings.CORS_ALLOWED_ORIGINS = ["https://lms.example.edu"]
    assert [allowed("https://lms.example.edu"), allowed("https://example.org")] == ["https://lms.example.edu", None]
