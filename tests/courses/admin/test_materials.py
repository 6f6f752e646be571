import lxml.html
from django.urls import reverse

from courses import tasks
from courses.services.ask import ask
from tests.courses.admin.pages import EXAM, WHERE, form_values, page, words
from tests.courses.admin.test_admin import upload
from tests.courses.services.materials.archives import EXPORT, zipped
from tests.plugins.parsers.pdf.making import drawn, page_of


def url(name, row, *more):
    return reverse(f"admin:courses_{name}", args=[row.pk, *more])


def test_an_unclear_page_is_shown_beside_what_was_read(make_course, staff_client):
    course = make_course({"plan.pdf": drawn(page_of("Labs are on Friday."), page_of("The exam is in room Z91."))})
    client, material = staff_client(course), course.materials.get()
    assert "Places to check" not in client.get(url("material_text", material)).text
    material.versions.update(document=material.current.document | {"unclear": [{"page": 2}]})

    [beside] = lxml.html.fromstring(client.get(url("material_text", material)).text).find_class("beside")

    assert beside.text_content().strip() == "The exam is in room Z91."
    address = beside.find(".//img").get("src")
    assert client.get(address)["Content-Type"] == "image/webp"
    assert [client.get(url("material_page", material, number)).status_code for number in (0, 3)] == [404, 404]
    course.memberships.all().delete()
    assert client.get(address).status_code in (302, 404)


def test_a_file_that_is_not_ready_is_not_listed_as_visible(make_course, add_files, staff_client):
    course = make_course({"empty.md": " ", "exam.md": EXAM})
    add_files(course, {"labs.md": "Labs are on Friday."}, build=False)

    listed = words(staff_client(course).get(page("release", course)))

    assert "empty.md No. It could not be read exam.md Yes labs.md Not yet." in listed


def test_a_refused_archive_is_shown_as_a_failure_until_it_is_uploaded_again(make_course, staff_client):
    course = make_course()
    client, whole = staff_client(course), zipped({"exam.md": EXAM})

    waiting = upload(client, course, {"notes.zip": whole[:-30]})
    tasks.build_index(course.pk)

    assert "waiting to be unpacked" in waiting.text and 'class="success"' not in waiting.text
    refused = words(client.get(page("materials", course)))
    assert "notes.zip was not taken. " in refused and "notes.zip: 1 failed" in refused
    upload(client, course, {"notes.zip": whole})
    tasks.build_index(course.pk)
    assert "was not taken" not in words(client.get(page("materials", course)))


def test_all_files_restores_saves_and_deletes_without_leaving_the_course(make_course, add_files, staff_client):
    course = make_course({"exam.md": EXAM})
    client, material, files = staff_client(course), course.materials.get(), page("materials", course)
    assert "Restore<" not in client.get(files).text
    for broken in ("", " "):
        add_files(course, {"exam.md": broken})

    listed = lxml.html.fromstring(client.get(files).text)
    [button] = listed.xpath("//button[.='Restore']")
    assert client.post(button.getparent().action, {"version": button.get("value")}).url == files
    tasks.build_index(course.pk)
    assert "Z91" in ask("CS101", WHERE)["answer"]

    form = form_values(client.get(url("material_change", material)), "title")
    assert client.post(url("material_change", material), form).url == files

    [delete] = listed.xpath("//a[.='Delete']/@href")
    assert "Upload files" in client.get(delete).text
    assert client.post(delete, {"post": "yes"}).url == files and not course.materials.exists()


def test_the_staff_only_filter_finds_what_an_export_hides(make_course, add_files, staff_client):
    course = make_course({"course.imscc": zipped(EXPORT)})
    add_files(course, {"key.md": EXAM}, staff_only=True)
    client, hidden = staff_client(course), course.materials.get(source_staff_only=True)

    def found(value):
        response = client.get(reverse("admin:courses_material_changelist"), {"staff_only__exact": value})
        return {material.name for material in response.context["cl"].result_list}

    assert found("1") == {"key.md", hidden.name}
    assert found("0") == set(course.materials.values_list("name", flat=True)) - found("1") != set()
