from courses.access import Caller
from courses.models import ApprovedAnswer, Calibration
from courses.services.ask import ask
from courses.services.privacy.erasure import erase_student

C = "courses/CS101/"


def test_every_list_has_filters_and_refuses_what_it_would_pass_over(api, client):
    paths = client.get("/api/v1/schema/").json()["paths"]
    listing = {
        path: item["get"] for path, item in paths.items() if item.get("get", {}).get("operationId", "")[:4] == "list"
    }
    assert len(listing) >= 6

    for path, operation in listing.items():
        route = path.removeprefix("/api/v1/").format(code="CS101")
        queried = [one for one in operation["parameters"] if one["in"] == "query"]
        names = [one["name"] for one in queried if not one["name"].startswith("page")]
        assert names and not any(one.get("required") for one in queried), route
        assert api("GET", f"{route}?page=1&page_size=500").status_code == 200
        for wrong in ["colour=red", "page_size=0", "page_size=many", "page=1&page=1", *(f"{name}=" for name in names)]:
            response = api("GET", f"{route}?{wrong}")
            assert response.status_code == 400 and wrong.partition("=")[0] in response.json()["errors"], (route, wrong)


def test_filters_narrow_their_lists(api, course, add_files):
    add_files(course, {"broken.pdf": b"%PDF-1.4 cut off"})
    add_files(course, {"key.md": "The answer is 42."}, staff_only=True)
    Calibration.objects.create(course=course, state="failed")
    ApprovedAnswer.objects.create(course=course, questions=["Où?"], text="Ici.", copied=True)
    ApprovedAnswer.objects.create(course=course, questions=["Dogs?"], text="No.")
    midterm, bread = "When is the midterm?", "How do I bake sourdough bread?"
    api("POST", f"answers/{api.ask(midterm).json()['id']}/feedback/", {"correct": False})
    api("POST", f"answers/{api.ask(bread).json()['id']}/thread/")
    ask("CS101", "A trial?", Caller(staff=True))
    api.ask("To be erased?", user="ana")
    erase_student(course, "ana")

    for query, field, expected in [
        ("materials/?state=failed", "name", ["broken.pdf"]),
        ("materials/?state=ready&visible=false", "name", ["key.md"]),
        ("materials/?q=SYLL", "name", ["syllabus.md"]),
        ("builds/?start=2999-01-01", "id", []),
        ("calibrations/?state=failed", "state", ["failed"]),
        ("calibrations/?state=done", "state", []),
        ("questions/?end=2999-01-01", "question", [bread, midterm]),
        ("questions/?correct=false", "question", [midterm]),
        ("questions/?status=refused&thread=waiting&thread_changed_since=2020-01-01", "question", [bread]),
        ("questions/?thread=replied", "question", []),
        ("approved-answers/?held=true", "answer", ["Ici."]),
        ("approved-answers/?q=OÙ", "answer", ["Ici."]),
        ("approved-answers/?held=false&changed_since=2020-01-01", "answer", ["No."]),
    ]:
        assert [row[field] for row in api("GET", C + query).json()["results"]] == expected, query
    assert [api("GET", f"courses/?q={part}").json()["count"] for part in ("cs1", "bio")] == [1, 0]
    for wrong in ("materials/?state=broken", "materials/?visible=maybe", "questions/?start=yesterday"):
        assert api("GET", C + wrong).status_code == 400, wrong
