import re
from datetime import UTC, datetime

from django.core.files.uploadedfile import SimpleUploadedFile
from django.urls import reverse

from courses import tasks
from courses.models import ApiKey, Course, Material
from courses.services.accounts import keys
from courses.services.ask import ask
from courses.worker import health, jobs
from tests.courses.admin.pages import form_values
from tests.courses.services.materials.archives import EXPORT, zipped

EXAM = "# Rooms\n\nThe exam is in room Z91."
WHERE = "Which room is the exam in?"


def url(name, row=None):
    return reverse(f"admin:courses_{name}", args=[row.pk] if row else [])


def upload(client, course, files, **fields):
    uploads = [
        SimpleUploadedFile(name, data.encode() if isinstance(data, str) else data) for name, data in files.items()
    ]
    return client.post(url("course_upload", course), {"files": uploads, **fields}, follow=True)


def test_many_files_at_once_show_progress_and_then_each_result(make_course, staff_client):
    course = make_course()
    client = staff_client(course)

    waiting = upload(client, course, {"exam.md": EXAM, "empty.txt": "", "course.imscc": zipped(EXPORT)}).text

    assert "2 waiting" in waiting and "No worker is running" in waiting and "waiting to be unpacked" in waiting
    health.note_worker()
    jobs.update_own(build := jobs.claim(course.builds.all()), step="Reading files", done=1, total=4)
    running = client.get(url("course_materials", course)).text
    assert "Reading files: 1 of 4" in running and 'http-equiv="refresh"' in running
    jobs.give_back(build)
    tasks.build_index(course.pk)
    done = client.get(url("course_materials", course)).text
    assert "2 taken, 1 withheld, 1 failed" in done and "The file is empty" in done and "refresh" not in done
    report = client.get(url("archive_change", course.archives.get())).text
    assert "logo.png" in report and "An image" in report and "Withheld" in report
    read = client.get(url("material_text", course.materials.get(name="exam.md"))).text
    assert "1. Rooms" in read and "Z91" in read


def test_a_failed_build_shows_its_reason_and_can_be_tried_again(make_course, admin_client):
    course = make_course()
    Course.objects.update(configuration={"embedder": [{"name": "uninstalled", "options": {}}]})
    upload(admin_client, course, {"exam.md": EXAM})
    tasks.build_index(course.pk)

    assert "no embedder called" in admin_client.get(url("course_materials", course)).text
    Course.objects.update(configuration={})
    admin_client.post(url("course_build", course))
    tasks.build_index(course.pk)
    assert "Z91" in ask("CS101", WHERE)["answer"]


def test_wrong_uploads_are_refused_with_the_cause(make_course, admin_client, settings):
    course = make_course()
    settings.ASKCOURSE_LIMITS = settings.ASKCOURSE_LIMITS | {"file_bytes": 10}

    assert "required" in upload(admin_client, course, {}).text
    assert "KEY=VALUE" in upload(admin_client, course, {"a.md": "Text"}, metadata="week").text
    assert "exam.md was not taken" in upload(admin_client, course, {"exam.md": EXAM}).text
    assert not Material.objects.exists()


def test_times_are_in_the_courses_zone_and_an_upload_keeps_what_is_left_empty(make_course, admin_client):
    course = make_course()
    Course.objects.update(time_zone="Asia/Tokyo")
    upload(admin_client, course, {"exam.md": EXAM}, staff_only="on", release_at="2099-03-01T09:00", metadata="week=3")
    upload(admin_client, course, {"exam.md": f"{EXAM} Upstairs."})
    material = Material.objects.get()

    assert (material.staff_only, material.metadata) == (True, {"week": 3})
    assert material.release_at == datetime(2099, 3, 1, tzinfo=UTC)
    form = admin_client.get(url("material_change", material))
    assert 'value="2099-03-01T09:00"' in form.text and "week=3" in form.text
    changes = {"staff_only": [], "release_at": "2099-04-01T09:00", "metadata": ""}
    admin_client.post(url("material_change", material), form_values(form, "title") | changes)
    changed = Material.objects.values_list("staff_only", "release_at", "metadata").get()
    assert changed == (False, datetime(2099, 4, 1, tzinfo=UTC), {})


def test_trying_a_question_is_a_trial(make_course, staff_client):
    course = make_course({"exam.md": EXAM}, staff_only=True)
    client, address = staff_client(course), url("course_try", course)

    assert "Z91" not in client.post(address, {"question": WHERE}).text
    answered = client.post(address, {"question": WHERE, "as_staff": "on"}).text
    assert "Z91" in answered and "exam.md, Rooms" in answered
    assert "too short" in client.post(address, {"question": "x"}).text
    assert list(course.outcomes.values_list("trial", flat=True)) == [True, True]


def test_restoring_and_deleting_a_material(make_course, add_files, staff_client):
    course = make_course({"exam.md": EXAM})
    add_files(course, {"exam.md": ""})
    client, material = staff_client(course), course.materials.get()

    assert "Restore it" in client.get(url("material_change", material)).text
    client.post(url("material_restore", material))
    tasks.build_index(course.pk)
    assert "Z91" in ask("CS101", WHERE)["answer"]
    client.post(url("material_delete", material), {"post": "yes"})
    assert ask("CS101", WHERE)["status"] == "refused"


def test_a_course_code_is_unique_in_any_case_and_a_new_language_asks_for_a_build(make_course, admin_client):
    course = make_course({"exam.md": EXAM})
    fields = {"code": "cs101", "time_zone": "UTC"}

    assert "already a course" in admin_client.post(url("course_add"), fields).text
    admin_client.post(url("course_change", course), fields | {"language": "de"})
    assert course.builds.filter(state="queued").exists()


def test_a_key_is_shown_once_and_can_be_revoked(make_course, admin_client):
    page = admin_client.post(url("apikey_add"), {"name": "lms", "courses": make_course().pk}).text
    secret = re.search(r"<code>(\S+)</code>", page)[1]

    assert secret not in admin_client.get(url("apikey_change", keys.find_key(secret))).text
    admin_client.post(url("apikey_changelist"), {"action": "revoke", "_selected_action": ApiKey.objects.get().pk})
    assert keys.find_key(secret) is None
