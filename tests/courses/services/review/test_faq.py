from datetime import UTC, datetime

import pytest

from courses.admin.support.downloads import csv_response
from courses.models import ApprovedAnswer, ApprovedRevision
from courses.services.ask import ask
from courses.services.materials import edits
from courses.services.review import approved, faq
from ragcore import InvalidInput
from tests.courses.admin.pages import EXAM, WHERE

LATER = datetime(2999, 1, 1, 9, 0, 30, tzinfo=UTC)


@pytest.fixture
def course(light, make_course):
    return make_course({"exam.md": EXAM})


def imported(course, table):
    return faq.import_faq(course, [("faq.csv", table.encode())], "ana")


def exported(course):
    return b"".join(csv_response("faq.csv", *faq.export_table(course))).decode()


def stored(course):
    return [approved.content(answer, answer.sources.all()) for answer in course.approved_answers.order_by("pk")]


def test_the_command_takes_a_folder_and_students_get_its_answers(course, command, write_files):
    files = {"a/park.md": "---\nquestion: Where can I park?\n---\nIn lot B.", "more.csv": "question,answer\nDogs?,No."}
    folder = write_files(files | {".git/x.md": "## Why?\n\nNo.", "logo.png": b"\x89PNG"})

    ran = command("approve", "cs101", folder)

    assert (ran.status, ran.out.splitlines()[-1]) == (0, "CS101: 2 added, 0 changed, 0 unchanged.")
    assert ask("CS101", "where can i park")["answer"] == "In lot B."
    assert "0 added, 0 changed, 1 unchanged" in command("approve", "cs101", folder / "more.csv").out
    assert "cannot be read: No such file" in command("approve", "cs101", folder / "none.csv").err


@pytest.mark.parametrize(
    ("row", "complaint"),
    [
        ("dogs,Yes.,,,,", "Line 3: “dogs” would have two answers, this and another .Line 2"),
        ("Cats?,No.,Mice?,,,", "“Mice.” would have two answers, this and the approved answer to “Mice"),
        ("Cats?,No.,,1/2/27,,", "Line 3: '1/2/27' is not a time"),
        ("Cats?,No.,,0027-01-02,,", "Line 3: The year must be"),
        ("Cats?,No.,,,exam.md,On the moon.", "Line 3: These words are not in exam.md"),
        ("Cats?,No.,,,gone.md,Labs", "Line 3: .*gone.md"),
    ],
)
def test_one_bad_entry_stops_them_all(course, row, complaint):
    imported(course, "question,answer\nCats?,Yes.\nMice?,Yes.")
    before = stored(course)

    with pytest.raises(InvalidInput, match=complaint):
        imported(course, f"question,answer,other wordings,release at,cited material,cited text\nDogs?,No.,,,,\n{row}")

    assert stored(course) == before


def test_a_known_question_corrects_its_answer_and_keeps_the_rest(course):
    answer = ApprovedAnswer(course=course, questions=[WHERE, "Exam room?"], text="A12.", release_at=LATER)
    approved.save_approved(answer, [approved.source_in(course.materials.get(), "room Z91")], "ben")
    (before,) = stored(course)

    report = imported(course, "question,answer\nexam room,Z91.\nexam room,Z91.")

    assert (report.changed, stored(course)) == ([answer], [before | {"text": "Z91."}])
    assert list(answer.revisions.values_list("text", "saved_by")) == [("A12.", "ben")]


def test_the_number_of_queries_does_not_grow_with_the_faq(course, django_assert_max_num_queries):
    for word in ("Monday", "Friday"):
        with django_assert_max_num_queries(30):
            imported(course, "question,answer\n" + "".join(f"Lab {number}?,{word}.\n" for number in range(100)))

    assert course.approved_answers.filter(text="Friday.", revisions__text="Monday.").count() == 100


def test_a_file_can_move_a_wording_to_a_new_answer(course):
    imported(course, "question,answer,other wordings\nDogs?,No.,Guide dogs?")
    imported(course, "question,answer,other wordings\nDogs?,No.,\nGuide dogs?,Yes.,")

    assert [(one["questions"], one["text"]) for one in stored(course)] == [
        (["Dogs?"], "No."),
        (["Guide dogs?"], "Yes."),
    ]


def test_an_export_is_safe_in_a_spreadsheet_and_imports_unchanged(course, make_course):
    texts = ["=1+1", "'=quoted", "- one\r\n- two", 'Say "hi" , then\n```\n# go\n```', "Größe; 大小", '="x"']
    for number, text in enumerate(texts):
        ApprovedAnswer.objects.create(course=course, questions=[f"@{number}?", f"-{number}", f"+{number}"], text=text)
    for release in (None, LATER):
        answer = ApprovedAnswer(course=course, questions=[WHERE], text=f"From {release}.", release_at=release)
        approved.save_approved(answer, [approved.source_in(course.materials.get(), text) for text in ("Z91", "Labs a")])
    table, other = exported(course), make_course({"exam.md": EXAM}, code="OTHER")

    assert '"\'=1+1"' in table and '"\'@0?"' in table
    assert len(imported(other, table).added) == 8 and stored(other) == stored(course)
    edits.remove(course.materials.get())
    again = imported(course, exported(course))
    assert len(again.unchanged) == 8 and not ApprovedRevision.objects.exists()
    assert "exam.md has been removed" in again.notes[0]
