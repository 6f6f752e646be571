"""A term in Chromium, by the words on the pages alone."""

from django.contrib.auth.models import User
from django.utils.module_loading import import_string
from django_q.models import OrmQ
from playwright.sync_api import expect

from courses.access import Caller
from courses.models import Course, RoutingOutcome
from courses.services.ask import ask
from tests.api.browsing import browser, tab  # noqa: F401
from tests.courses.services.quality import rooms

PASSWORD = "seven green teapots"
FILES = rooms.FILES | {"trip.md": "# Field trip\n\nThe field trip goes to Lake Orta."}
TRIP, PARKING = "Where does the field trip go?", "Where can I park my car?"


class Teacher:
    def __init__(self, page):
        self.page = page

    def open(self, *names):
        for name in names:
            self.page.get_by_role("link", name=name, exact=True).first.click()
            self.page.wait_for_load_state()  # or a key is pressed before the page's script listens

    def press(self, name):
        with self.page.expect_navigation():
            self.page.get_by_role("button", name=name, exact=True).first.click()

    def fill(self, label, text):
        self.page.get_by_label(label).first.fill(text)

    def sees(self, text):
        expect(self.page.locator("main")).to_contain_text(text, timeout=15_000)

    def tries(self, question, on=""):
        self.open("Students")
        self.page.get_by_label("Question", exact=True).fill(question)
        self.fill("As a student on", on)
        self.press("Ask")
        return self.page.locator(".answer").inner_text()


def work():
    """What the worker would do."""
    for queued in OrmQ.objects.all():
        import_string(queued.task["func"])(*queued.task["args"])
        queued.delete()


def test_a_term(tab, live_server, home, write_files, tmp_path):  # noqa: F811
    User.objects.create_superuser("admin", password=PASSWORD)
    teacher = Teacher(tab)
    tab.goto(live_server.url)
    create_the_course_and_invite_its_teacher(teacher)
    upload_and_schedule(teacher, write_files(FILES))
    review(teacher)
    calibrate_and_undo(teacher, rooms.write_labels(tmp_path))


def create_the_course_and_invite_its_teacher(teacher):
    teacher.fill("Username", "admin")
    teacher.fill("Password", PASSWORD)
    teacher.press("Log in")
    teacher.open("Add a course")
    teacher.fill("Code", "CS101")
    teacher.page.get_by_label("Time zone").select_option("Europe/Rome")
    teacher.press("Save")
    teacher.open("Set-up", "Staff")
    teacher.fill("Username", "teacher")
    teacher.page.get_by_label("Role").select_option("Instructor")
    teacher.press("Add")
    link = teacher.page.locator("code.link").inner_text()
    teacher.press("Log out")
    teacher.page.goto(link)
    teacher.fill("New password:", PASSWORD)
    teacher.fill("New password confirmation", PASSWORD)
    teacher.press("Set my password")


def upload_and_schedule(teacher, folder):
    teacher.open("Materials", "Upload files")
    teacher.page.get_by_label("Files").set_input_files(sorted(folder.iterdir()))
    teacher.press("Upload")
    work()
    teacher.sees(f"{len(FILES)} taken")  # the page reloads by itself
    teacher.open("Release times")
    teacher.page.get_by_label("trip.md").check()
    teacher.fill("Date and time", "2099-05-01T09:00")
    teacher.press("Apply")
    teacher.sees("Not released until 2099-05-01 09:00")
    assert "Orta" not in teacher.tries(TRIP)
    assert "Orta" in teacher.tries(TRIP, on="2099-05-01T09:00")
    teacher.sees("The best passages and their scores")


def review(teacher):
    ask("CS101", "Which room is the botany exam in?", Caller("ana"))
    teacher.open("Questions")
    with teacher.page.expect_navigation():
        teacher.page.keyboard.press("r")
    assert RoutingOutcome.objects.filter(label="right", label_source="sample").count() == 1

    assert [ask("CS101", PARKING, Caller(name))["status"] for name in ("ana", "ben")] == ["refused"] * 2
    teacher.open("Dashboard")
    teacher.sees("0 of 1 plain answer")
    teacher.open("Questions")
    teacher.sees(f"2× {PARKING}")
    teacher.open("Write the answer")
    teacher.fill("Answer:", "In the north lot.")
    teacher.press("Approve")
    later = ask("CS101", PARKING.lower(), Caller("cy"))
    assert (later["answer"], later["from_staff"]) == ("In the north lot.", True)


def calibrate_and_undo(teacher, question_set):
    teacher.open("Set-up")
    teacher.page.get_by_text("How many passages are read").click()
    teacher.page.locator("[name='ranking.fusion']").select_option("rank")
    teacher.press("Save")
    before = Course.objects.get().configuration
    assert before["ranking"] == {"fusion": "rank"}

    teacher.open("Quality")
    teacher.page.get_by_label("Question set").set_input_files(question_set)
    teacher.press("Import")
    teacher.fill("Wrong answers, at most", "35")
    teacher.press("Save the target")
    teacher.press("Calibrate now")
    work()
    teacher.page.reload()  # with no worker alive, it would reload by itself only after half a minute
    teacher.sees("Calibrated on")
    assert Course.objects.get().configuration != before
    teacher.press("Undo")
    teacher.sees("This course is not calibrated")
    assert Course.objects.get().configuration == before
