"""What the routes for approved answers and settings refuse. test_generated_client.py takes the usual way."""

APPROVED, SETTINGS = "courses/CS101/approved-answers/", "courses/CS101/settings/"
GOOD = {"questions": ["Dogs?"], "answer": "No."}


def test_an_approved_answer_is_checked_and_a_failed_change_changes_nothing(api, course, make_course):
    own, foreign = course.materials.get().pk, make_course({"a.md": "Room 204."}, code="OTHER").materials.get().pk
    api("POST", APPROVED, {"questions": ["Cats?"], "answer": "Yes."})
    before = api("POST", APPROVED, GOOD | {"release_at": "2999-01-01"}).json()
    assert before["hidden_reason"].startswith("Not released") and before["updated_by"] == "API key test"

    for change, status, cause in [
        ({"questions": []}, 400, "at least 1"),
        ({"answer": "\ufeff"}, 400, "is empty"),
        ({"citations": [{"material_id": own, "quote": "On the moon"}]}, 400, "not in syllabus.md"),
        ({"citations": [{"material_id": foreign, "quote": "Room 204."}]}, 400, "no material with the id"),
        ({"withdraw_at": "2998-01-01"}, 400, "must be after"),
        ({"questions": ["Dogs?", "cats"], "release_at": None}, 409, "has an approved answer already"),
    ]:
        response = api("PATCH", f"{APPROVED}{before['id']}/", change)
        assert (response.status_code, cause in response.json()["detail"]) == (status, True), response.text
    faulty = api.upload("POST", f"{APPROVED}import/", "faq.csv", "question,answer\nDogs?,Yes.\nMice?,")

    assert faulty.status_code == 400 and "Line 3" in faulty.json()["detail"]
    assert api("GET", f"{APPROVED}{before['id']}/").json() == before


def test_settings_are_changed_all_or_none(api, course):
    for wrong, cause in [
        ({"verdict.answer": 7}, "verdict.answer"),
        ({"cache.colour": 1}, "no option 'colour'"),
        ({"retriever": ["none-such"]}, "none-such"),
        ({"retriever": []}, "at least one"),
        ({"messages.support": None}, "takes text"),
    ]:
        response = api("PATCH", SETTINGS, {"settings": {"cache.size": 7, **wrong}})
        assert response.status_code == 400 and cause in response.json()["detail"], response.text
    course.refresh_from_db()
    assert course.configuration == {}

    changes = {"retriever": ["bm25"], "messages.support": "Call 112, or 0=1."}
    assert changes.items() <= api("PATCH", SETTINGS, {"settings": changes}).json()["settings"].items()
