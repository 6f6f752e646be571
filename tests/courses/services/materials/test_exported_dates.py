from datetime import UTC, datetime, timedelta

from courses.services.course import courses, new_term
from courses.services.index import build_runner
from tests.ragcore.ingest.archives.packing import Moodle, fields, zipped


def seconds(*moment):
    return int(datetime(*moment, tzinfo=UTC).timestamp())


def test_an_export_answers_with_its_due_dates_and_announcements(make_course, command):
    backup = Moodle()
    backup.section("Start")
    backup.activity("assign", "Essay 1", intro="Describe a glacier.", duedate=seconds(2027, 2, 10, 4, 59))
    backup.activity("assign", "Essay 2", intro="Compare two rivers.", duedate=seconds(2027, 3, 10, 4, 59))
    syllabus = "The midterm exam is on 16 March in Lab 7."
    backup.activity("page", "Syllabus", content=syllabus, timemodified=seconds(2027, 1, 5, 12))
    news = "Because of the snow days, I have moved the midterm to 23 March."
    post = fields(parent=0, subject="Snow", message=news, created=seconds(2027, 2, 20, 12))
    posts = (
        f"<discussions><discussion>{fields(groupid=-1)}<posts><post>{post}</post></posts></discussion></discussions>"
    )
    backup.activity("forum", "Avisos", inner=posts, type="news")
    course = make_course({"course.mbz": zipped(backup.files()), "announcements/own.md": "Bring a pen."})
    course.refresh_from_db()
    course.time_zone = "America/New_York"  # after the upload, as a new course's first steps have it
    courses.save_course(course, ["time_zone"])
    build_runner.build_now(course)

    def ask(question):
        return command("ask", course.code, question, "--at", "2027-03-01T12:00").out

    for question in ("When is Essay 2 due?", "What is due next week?"):
        assert "Essay 2 is due on Tuesday 9 March 2027 at 23:59 EST." in ask(question)
    assert ask("When is the midterm?").startswith(f"Latest, from Snow (20 February 2027):\n\n{news}")
    copied = new_term.copy_course(course, "CS102", "", timedelta(364)).materials.filter(name__startswith="announce")
    assert [material.name for material in copied] == ["announcements/own.md"]
