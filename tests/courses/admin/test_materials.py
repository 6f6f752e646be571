import lxml.html
from django.urls import reverse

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
    assert [client.get(url("material_page", material, page)).status_code for page in (0, 3)] == [404, 404]
    course.memberships.all().delete()
    assert client.get(address).status_code in (302, 404)
