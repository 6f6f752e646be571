import json

import pytest
from django.db.migrations.recorder import MigrationRecorder

from courses.models import ApiKey, Course
from courses.services.accounts.keys import find_key
from courses.services.course.settings_validation import check_site_defaults
from ragcore import ConfigurationError

WHERE = "Which room is the exam in?"


@pytest.fixture
def course(make_course):
    return make_course({"exam.md": "# Rooms\n\nThe exam is in room Z91."}, metadata={"week": 3})


def test_ask_prints_the_answer_and_its_source(command, course):
    plain, explained = command("ask", "cs101", WHERE), command("ask", "CS101", "--explain", WHERE, "--no-cache")

    assert "Z91" in plain.out and "exam.md, Rooms" in plain.out and "Ranked" not in plain.out
    assert "cross-encoder" in explained.out and "Ranked passages" in explained.out


def test_ask_obeys_filters_staff_and_time_and_a_refusal_is_no_failure(command, course):
    def status(*options):
        ran = command("ask", "CS101", WHERE, "--json", *options)
        assert ran.status == 0
        return json.loads(ran.out)["status"]

    assert status("--filter", "week=3") != "refused" == status("--filter", "week=4")
    course.materials.update(release_at="2099-01-01T00:00Z")
    assert status() == "refused" not in (status("--as-staff"), status("--at", "2099-01-02"))
    assert course.outcomes.filter(trial=True).count() == 2


def test_a_course_with_no_materials_says_so(command, make_course):
    make_course()
    assert "no materials yet" in command("ask", "CS101", WHERE).out


def test_a_batch_gives_one_line_for_each_and_goes_on_after_bad_ones(command, course, tmp_path):
    good = json.dumps({"course": "cs101", "question": WHERE, "conversation": 7}).encode()
    bad = {
        b"{oops": "not valid JSON",
        b"[1]": "must be an object",
        b"\xff": "not valid JSON",
        b'{"course": "CS101"}': '"question"',
        b'{"course": "X\\ud800", "question": "When?"}': "no course called 'X'",
        b'{"course": "CS101", "question": " "}': "blank",
    }
    (path := tmp_path / "batch.jsonl").write_bytes(b"\xef\xbb\xbf" + b"\r\n".join([good, *bad, b"", good]))

    ran = command("ask", "--batch", path, "--explain", "--no-cache")

    first, *errors, last = map(json.loads, ran.out.splitlines())
    assert ran.status == 1 and "Z91" in first["answer"] and last["ranked"] and not last["cached"]
    for number, (error, cause) in enumerate(zip(errors, bad.values(), strict=True), 2):
        assert error["error"].startswith(f"Line {number}: ") and cause in error["error"]


@pytest.mark.parametrize(("encoding", "gap"), [("utf-8", "\u2028"), ("utf-16", " "), ("cp1252", " ")])
def test_a_batch_is_read_however_it_was_saved(command, db, tmp_path, encoding, gap):
    (path := tmp_path / "batch.jsonl").write_text(f'{{"course": "Café", "question": "When{gap}is it?"}}\n', encoding)
    ran = command("ask", "--batch", path)
    assert "no course called 'Café'" in json.loads(ran.out)["error"]
    assert ("encoding was guessed" in ran.err) is (encoding == "cp1252")


def test_mistakes_give_one_line_that_names_the_cause(command, course):
    mistakes = [
        (["ask", "CS999", WHERE], "no course called 'CS999'"),
        (["ask", "CS101", " "], "blank"),
        (["ask", "CS101", "x" * 2001], "too long"),
        (["ask", "CS101"], "a course and a question"),
        (["ask", "CS101", WHERE, "--filter", "week"], "KEY=VALUE"),
        (["ask", "CS101", WHERE, "--at", "soon"], "ISO 8601"),
        (["ask", "--batch", "missing.jsonl"], "cannot be read"),
        (["remove", "CS101", "other.md"], "no material called 'other.md'"),
        (["configure", "CS101", "cache.size=5", "reranker=nope"], "no reranker called 'nope'"),
        (["configure", "CS101", "reranker.model=huge"], "no reranker model labelled 'huge'"),
        (["configure", "CS101", "verdict.answer=2"], "verdict.answer"),
        (["apikey", "lms"], "--course"),
        (["apikey", "lms", "--course", "CS101", "CS999"], "CS999"),
        (["apikey", "lms", "--revoke"], "no working key"),
        (["apikey", "lms", "--revoke", "--course", "CS101"], "for all of its courses"),
    ]
    for words, cause in mistakes:
        ran = command(*words)
        assert (ran.status, ran.out, len(ran.err.splitlines())) == (1, "", 1) and cause in ran.err, words
    assert Course.objects.get().configuration == {} and not ApiKey.objects.exists()


def test_remove(command, course):
    assert command("remove", "cs101", "exam.md").status == 0
    assert "no materials yet" in command("ask", "CS101", WHERE).out


def test_configure_lies_over_the_sites_defaults_and_prints_what_it_takes(command, course, settings):
    settings.ASKCOURSE_DEFAULTS = ["cache.size=7", "verdict.answer=0.7"]

    printed = command("configure", "CS101", "retriever=bm25", "verdict.answer=0.9").out.splitlines()

    assert {"retriever=bm25", "verdict.answer=0.9", "cache.size=7"} <= set(printed)
    assert command("configure", "CS101", *printed).out.splitlines() == printed
    trace = json.loads(command("ask", "CS101", WHERE, "--json", "--explain").out)["trace"]
    assert {step["component"] for step in trace if step["stage"] == "retrieve"} == {"bm25"}
    assert json.loads(command("configure", "CS101", "--reset", "--json").out)["verdict"]["answer"] == 0.7
    settings.ASKCOURSE_DEFAULTS = ["cache.size=lots"]
    assert "ASKCOURSE_DEFAULTS is not valid" in command("configure", "CS101").err


@pytest.mark.parametrize(
    ("default", "cause"), [("reranker.model=huge", "labelled 'huge'"), ("llm.provider=gone", "'gone'")]
)
def test_site_defaults_that_would_fail_every_course_are_found(settings, default, cause):
    settings.ASKCOURSE_DEFAULTS = [default]
    with pytest.raises(ConfigurationError, match=f"ASKCOURSE_DEFAULTS is not valid.*{cause}"):
        check_site_defaults()


def test_a_key_is_printed_last_kept_as_a_hash_and_can_be_revoked(command, course):
    secret = command("apikey", "lms", "--course", "cs101", "--manage").out.splitlines()[-1]

    assert find_key(secret).manage and list(find_key(secret).courses.all()) == [course]
    assert secret not in str(ApiKey.objects.values().get())
    command("apikey", "lms", "--revoke")
    assert find_key(secret) is None


def test_plugins_lists_the_built_in_components(command):
    listed = json.loads(command("plugins", "--json").out)

    assert {"kind": "retriever", "name": "hnsw", "package": "askcourse"}.items() <= next(
        entry for entry in listed if entry["name"] == "hnsw"
    ).items()
    assert "cross-encoder" in command("plugins").out


def test_an_older_database_is_not_upgraded_behind_its_owners_back(command):
    MigrationRecorder.Migration.objects.filter(app="courses").update(name="0000_older")
    assert "Run `askcourse migrate`" in command("ask", "CS101", WHERE).err


def test_the_sample_never_touches_a_real_course_of_the_same_code(command, course):
    assert "left as it is" in command("loadsample").err
    assert course.materials.count() == 1


def test_ask_names_the_question_that_staff_answered_and_near_misses(make_course, command):
    make_course().approved_answers.create(questions=["When is lab 2 due?"], text="On 3 March.")

    assert command("ask", "CS101", "lab 2 deadline?").out.startswith("The staff answered: When is lab 2 due?\n\nOn 3")
    assert "similar questions:\n  When is lab 2 due?" in command("ask", "CS101", "When is the lab due?").out
