from datetime import UTC, datetime, timedelta

import pytest
from django.contrib.auth.models import User
from django.utils import timezone

from courses.models import Course, Delivery, Membership, Notification
from courses.services.notifications import deliveries, scheduling, webhook
from courses.services.review import review, staff_questions
from tests.courses.admin.pages import outcome, page, words

TEACHER, ASSISTANT = "teacher@example.edu", "assistant@example.edu"
ALERT, WORDS = "CS101: a student may be in distress", "I cannot go on"
NIGHT = datetime(2027, 3, 1, 15, tzinfo=UTC)  # 04:00 on 2 March in Auckland


@pytest.fixture
def course(db, time_machine):
    time_machine.move_to(NIGHT)
    course = Course.objects.create(code="CS101", time_zone="Pacific/Auckland")
    for name, address in [(TEACHER, ""), ("assistant", ASSISTANT), ("no-address", "")]:
        Membership.objects.create(course=course, user=User.objects.create_user(name, address, is_staff=True))
    return course


@pytest.fixture
def after(time_machine):
    """after(minutes=5) lets time pass, and does one round of the worker's."""

    def work(**passed):
        time_machine.shift(timedelta(**passed))
        scheduling.alert_distress()
        scheduling.queue_digests()
        for channel in deliveries.channels():
            deliveries.send_due(channel)

    return work


def distress(course, **fields):
    return outcome(course, WORDS, distress=True, student="a-pseudonym", **fields)


def send_question(course):
    return staff_questions.send_to_staff(outcome(course, WORDS))


def test_both_are_off_at_first(course, staff_client):
    assert deliveries.channels() == []
    assert "This site sends no email" in words(staff_client(course).get(page("notifications", course)))


def test_distress_is_told_at_once_and_once_with_links_and_no_words(course, mailbox, receiver, after):
    distress(course, trial=True)
    after()
    assert not Notification.objects.exists()

    distress(course)
    after()
    after(hours=1)

    link = f"https://ask.example.edu{page('review', course)}#distress"
    ((_, event),) = receiver.events
    assert (event["type"], event["data"]["course"]) == ("course.distress", "CS101")
    assert [(item["kind"], item["count"], item["url"]) for item in event["data"]["waiting"]] == [("distress", 1, link)]
    assert link in mailbox.messages[0].get_content()
    for sent in (str(event), *map(str, mailbox.messages)):
        assert WORDS not in sent and "a-pseudonym" not in sent
    assert mailbox.taken() == [(ASSISTANT, ALERT), (TEACHER, ALERT)]


def test_distress_in_a_thread_is_told_each_time_though_the_courses_plugins_are_gone(course, receiver, after):
    course.configuration = {kind: [{"name": "uninstalled", "options": {}}] for kind in ("embedder", "reranker")}
    course.save()
    thread = send_question(course)
    staff_questions.write_to_staff(thread.outcome, "Is it in the hall?")
    assert not review.in_distress(course)

    for text in ("I want to die", "I still want to die"):
        staff_questions.write_to_staff(thread.outcome, text)
        after(minutes=20)
        staff_questions.reply_to(thread, "Please come to my office.")
        assert not review.in_distress(course)

    assert [event["type"] for _, event in receiver.events] == ["course.distress"] * 2


def test_a_burst_of_distress_is_a_few_alerts_and_none_of_it_goes_untold(course, receiver, after):
    for _ in range(24):
        distress(course)
        after(minutes=5)
    after(minutes=50)

    assert [event["data"]["waiting"][0]["count"] for _, event in receiver.events] == [1, 4, 7, 10, 22, 24]


def test_the_digest_comes_once_in_the_courses_own_morning_and_only_if_something_waits(course, mailbox, after):
    question = send_question(course)
    outcome(course, WORDS, status="refused")
    after(hours=2)
    assert mailbox.taken() == []

    after(hours=1)
    after(hours=5)
    assert "1 question was refused or voted down" in mailbox.messages[0].get_content()
    assert mailbox.taken() == [(to, "CS101: 1 question waits for your reply, and more") for to in (ASSISTANT, TEACHER)]

    staff_questions.dismiss(question)
    review.settle(course.outcomes.all())
    after(days=1)
    send_question(course)
    after(hours=1)
    assert mailbox.taken() == []
    after(days=1)
    assert len(mailbox.taken()) == 2


def test_what_is_left_after_a_term_is_not_told_for_ever(course, mailbox, after):
    outcome(course, status="refused")
    after(days=8, hours=4)
    assert mailbox.taken() == []


def test_staff_turn_off_their_own_digest_and_still_get_alerts(course, mailbox, after, client):
    client.force_login(User.objects.get(username="no-address"))
    assert "Give your address" in words(client.get("/admin/"))
    assert "valid email address" in words(client.post(page("notifications", course), {"address": "a@b\nBcc: c@d"}))
    shown = client.post(page("notifications", course), {"address": "third@example.edu"}, follow=True)
    assert "third@example.edu Alerts only" in words(shown)

    distress(course)
    after(hours=4)

    assert [subject for to, subject in mailbox.taken() if to == "third@example.edu"] == [ALERT]
    assert Delivery.objects.filter(notification__kind="digest", state="sent").count() == 2


def test_operators_are_told_when_no_staff_can_be(course, mailbox, after):
    User.objects.create_superuser("admin", "operator@example.edu")
    User.objects.filter(username=TEACHER).update(is_active=False)
    course.memberships.filter(user__username="assistant").delete()
    distress(course)
    after()
    assert mailbox.taken() == [("operator@example.edu", ALERT)]


def test_a_dead_mail_server_is_shown_to_the_operator_and_gets_no_pile_when_it_returns(
    course, mailbox, receiver, after, settings, closed_port, admin_client
):
    port, settings.EMAIL_PORT = settings.EMAIL_PORT, closed_port
    for _ in range(3):
        distress(course)
        after(minutes=20)
    assert len(receiver.events) == 3
    assert admin_client.get("/healthz").json()["notifications_failing"] == ["email"]
    for address in ("/admin/", "/admin/courses/delivery/"):
        assert "Connection refused" in words(admin_client.get(address))

    settings.EMAIL_PORT = port
    after(minutes=1)

    assert mailbox.taken() == [(ASSISTANT, ALERT), (TEACHER, ALERT)]
    assert "notifications_failing" not in admin_client.get("/healthz").json()


def test_a_passing_refusal_is_tried_again_and_a_lasting_one_only_by_the_operator(course, mailbox, after, admin_client):
    mailbox.refusals = {TEACHER: "451 Later", ASSISTANT: "550 No such user"}
    distress(course)
    after()
    mailbox.refusals = {}
    after(minutes=1)
    assert mailbox.taken() == [(TEACHER, ALERT)]
    assert "550 No such user" in deliveries.failing().get().error
    assert "did not get through" in words(admin_client.get(page("notifications", course)))

    chosen = {"action": "send_again", "_selected_action": Delivery.objects.values_list("pk", flat=True)}
    admin_client.post("/admin/courses/delivery/", chosen)
    after()
    assert mailbox.taken() == [(ASSISTANT, ALERT)]


def test_an_email_that_may_have_arrived_is_not_sent_twice(course, mailbox, after, settings):
    mailbox.slow, settings.EMAIL_TIMEOUT = True, 0.5
    course.memberships.exclude(user__username=TEACHER).delete()
    distress(course)
    after()
    after(hours=1)
    assert mailbox.taken() == [(TEACHER, ALERT)]
    assert "may have arrived" in deliveries.failing().get().error


def test_what_a_dead_worker_was_sending_is_repeated_only_to_the_webhook(course, mailbox, receiver, after):
    distress(course)
    scheduling.alert_distress()
    Delivery.objects.update(state="sending", attempts=1, tried_at=timezone.now())
    after(minutes=1)
    assert receiver.events == []
    after(minutes=5)
    after(minutes=1)
    assert (len(receiver.events), mailbox.taken(), deliveries.failing().count()) == (1, [], 2)


def test_what_was_dealt_with_or_is_for_someone_who_left_is_dropped(course, mailbox, after):
    distress(course)
    scheduling.alert_distress()
    course.memberships.filter(user__username=TEACHER).delete()
    mailbox.refusals = {ASSISTANT: "451 Later"}
    after()
    review.settle(course.outcomes.all())
    mailbox.refusals = {}
    after(minutes=1)
    assert mailbox.taken() == [] and not deliveries.failing()


def test_a_webhook_is_repeated_with_the_same_id_and_body_until_it_is_taken(course, receiver, after, monkeypatch):
    distress(course)
    for receiver.status, minutes in [(500, 0), (500, 0), (307, 1)]:
        after(minutes=minutes)
    assert len(receiver.events) == 2 and "answered 307" in deliveries.failing().get().error
    with monkeypatch.context() as patch:
        patch.setattr(webhook, "TIMEOUT_SECONDS", 0.3)
        receiver.may_reply.clear()
        after(minutes=2)
    assert "ReadTimeout" in deliveries.failing().get().error

    receiver.status = 200
    receiver.may_reply.set()
    after(minutes=6)
    after(hours=1)

    assert receiver.events == [receiver.events[0]] * 4 and not deliveries.failing()


@pytest.mark.parametrize(("status", "attempts"), [(410, 1), (503, 29)])
def test_a_webhook_is_given_up_in_the_end(course, receiver, after, status, attempts, settings):
    receiver.status, settings.ASKCOURSE_DIGEST_HOUR = status, 24  # never
    distress(course)
    for _ in range(attempts + 2):
        after(minutes=61)
    assert (len(receiver.events), Delivery.objects.get().state) == (attempts, "failed")


def test_old_notifications_are_forgotten(course, receiver, after, time_machine):
    distress(course)
    after()
    time_machine.shift(timedelta(days=31))
    scheduling.forget_old()
    assert not Delivery.objects.exists()


def test_the_operator_tries_out_the_webhook(receiver, command, settings, closed_port):
    assert command("sendtestwebhook").status == 0 and receiver.events[0][1]["type"] == "site.test"
    settings.ASKCOURSE_WEBHOOK_URL = f"http://127.0.0.1:{closed_port}/secret-path"
    ran = command("sendtestwebhook")
    assert ran.status == 1 and "cannot be reached" in ran.err and "secret-path" not in ran.err


def test_the_operator_tries_out_the_mail_server(mailbox, command, settings, closed_port):
    assert command("sendtestemail", TEACHER).status == 0 and mailbox.taken()[0][0] == TEACHER
    settings.EMAIL_PORT = closed_port
    assert "Connection refused" in command("sendtestemail", TEACHER).err
    settings.EMAIL_HOST = ""
    assert "Set ASKCOURSE_EMAIL_URL" in command("sendtestemail", TEACHER).err


def test_only_operators_see_the_deliveries(course, staff_client):
    assert staff_client(course).get("/admin/courses/delivery/").status_code == 403
