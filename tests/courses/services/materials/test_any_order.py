"""Staff act in any order, and students see exactly what the model in expected.py says; no file is lost.

A long run, with another seed: TEST_STEPS=10000 TEST_SEED=2 pytest tests/courses/services/materials/test_any_order.py -s
"""

import itertools
import json
import os
import re
from collections import Counter
from contextlib import suppress
from datetime import UTC, datetime, timedelta

import hypothesis
import pytest
import time_machine
from django.core.files.uploadedfile import SimpleUploadedFile
from django.urls import reverse
from django.utils import timezone
from hypothesis import stateful
from hypothesis import strategies as st
from hypothesis.stateful import initialize, invariant, precondition, rule

from courses import access
from courses.models import Course
from courses.services.ask import ask, search
from courses.services.course import courses, new_term
from courses.services.index import build_runner
from courses.services.materials import edits, ingest, releases, upload_storage, versions
from courses.services.materials.materials import MaterialSettings, put_material
from courses.services.materials.visibility import WithdrawnBeforeRelease
from tests.courses.admin.pages import form_values
from tests.courses.services.materials.expected import KEPT, OPEN, Item, Queued, take_export
from tests.ragcore.ingest.archives.packing import Moodle, zipped

STEPS, STEPS_A_RUN = int(os.environ.get("TEST_STEPS", 200)), 50
TITLES = ["Essay", "Key", "Lab"]
NAMES = [f"Unit/{title}.html" for title in TITLES]
QUESTION = "What is the password of the exam?"

names = st.sampled_from(NAMES)
days = st.sampled_from([-3, -1, 1, 2, 5, 40])  # from today
dates = st.none() | days
changes = st.one_of(
    st.tuples(st.just("staff_only"), st.booleans()),
    st.tuples(st.sampled_from(["release_at", "withdraw_at"]), dates),
    st.tuples(st.just("override"), st.sampled_from(["", "released", "hidden"])),
)
rules = st.tuples(st.integers(0, 1), st.sampled_from([False, False, True]), dates, st.none() | st.just(3))


def text(word):
    return f"<p>The password of the exam is {word}.</p>"


def words_in(value):
    return set(re.findall(r"zq\w+", str(value)))


def day(offset):
    today = timezone.now().replace(hour=0, minute=0, second=0, microsecond=0)
    return None if offset is None else today + timedelta(offset)


class Staff(stateful.RuleBasedStateMachine):
    """They work on the newest term. The earlier ones must stay as they were left."""

    client = user = clock = None
    numbers, taken = itertools.count(), Counter()

    def __init__(self):
        super().__init__()
        self.clock.move_to(datetime(2030, 1, 7, 9, tzinfo=UTC))
        self.course, self.items = courses.ensure_course(f"C{next(self.numbers)}", "en"), {}
        self.terms, self.queue, self.form = [(self.course, self.items)], [], None

    def teardown(self):
        for course in Course.objects.all():
            courses.delete_course(course)

    def now(self, action):
        self.taken[action] += 1
        self.clock.shift(timedelta(seconds=1))
        return timezone.now()

    def pick(self, name):
        name = name if name in self.items else min(self.items)
        return name, self.items[name], self.course.materials.get(name=name)

    def has_materials(self):
        return self.items

    @initialize()
    def start(self):
        for name in NAMES[:2]:
            self.upload(name, None, None, None)
        self.work()

    @rule(name=names, staff_only=st.none() | st.booleans(), release=dates, withdrawal=dates)
    def upload(self, name, staff_only, release, withdrawal):
        now, word = self.now("replace" if name in self.items else "upload"), f"zq{next(self.numbers)}"
        given = {"staff_only": staff_only, "release_at": day(release), "withdraw_at": day(withdrawal)}
        file = SimpleUploadedFile("upload", text(word).encode())
        with suppress(WithdrawnBeforeRelease), upload_storage.spooled(file) as path:
            put_material(self.course, name, path, MaterialSettings(**given))
            item = self.items.setdefault(name, Item())
            item.put(word, now)
            for field, value in given.items():
                if value is not None:
                    item.set(field, value, now, overrule=True)
            for export in self.queue:
                export.newer.add(name)

    @rule(held=st.lists(st.none() | rules, min_size=3, max_size=3), staff_only=st.booleans(), at_once=st.booleans())
    def import_export(self, held, staff_only, at_once):
        self.now("export")
        moodle, items = Moodle(), {}
        moodle.section("Unit")
        for title, name, item in zip(TITLES, NAMES, held, strict=True):
            if item is None:
                moodle.activity("forum", title)  # so that the others keep their ids
                continue
            revision, hidden, release, withdrawal = item
            word, times = f"zq{title}{revision}", {">=": day(release), "<": day(withdrawal)}
            dated = [{"type": "date", "d": sign, "t": int(at.timestamp())} for sign, at in times.items() if at]
            module = {"visible": int(not hidden), "availability": json.dumps({"op": "&", "c": dated})}
            moodle.activity("page", title, module, content=text(word))
            items[name] = (word, dict(zip(OPEN, (hidden, *times.values()), strict=True)))
        file = SimpleUploadedFile("export.mbz", zipped(moodle.files()))
        ingest.take_uploads(self.course, [file], MaterialSettings(staff_only=staff_only or None))
        self.queue.append(Queued(items, staff_only))
        if at_once:
            self.work()

    @rule()
    def work(self):
        now = self.now("build")
        build_runner.build_now(self.course)
        while self.queue:
            take_export(self.items, self.queue.pop(0), now)
        for item in self.items.values():
            item.indexed = True

    @precondition(has_materials)
    @rule(chosen=st.sets(names, min_size=1), step=st.sampled_from(releases.Step.values), offset=days)
    def take_step(self, chosen, step, offset):
        now, moment = self.now(step), day(offset)
        with suppress(WithdrawnBeforeRelease):
            releases.apply(self.course.materials.filter(name__in=chosen), step, moment, by="ana")
            items = [item for name, item in self.items.items() if name in chosen]
            all_over = all(item.is_over(now) for item in items)
            for item in items:
                if step == "release-now":
                    if not item.limits("staff_only") and (all_over if item.is_over(now) else item.is_early(now)):
                        item.by_hand("released", now)
                elif step in ("withdraw-now", "follow-schedule"):
                    item.by_hand("hidden" if step == "withdraw-now" else "", now)
                elif step == "never-withdraw":
                    item.withdrawn = False
                    item.set("withdraw_at", None, now, overrule=True)
                elif step.endswith("-at"):
                    item.set(step.replace("-", "_"), moment, now, overrule=True)
                else:
                    item.set("staff_only", step == "staff-only", now, overrule=True)

    @precondition(has_materials)
    @rule(name=names, override=st.sampled_from(["release-now", "withdraw-now"]))
    def act_by_hand(self, name, override):
        self.take_step({self.pick(name)[0]}, override, 1)

    @precondition(has_materials)
    @rule(name=names, change=st.none() | changes)
    def use_a_form(self, name, change):
        if self.form:
            self.save_stale_form(change)
        else:
            self.open_form(name)

    def open_form(self, name):
        self.now("open a form")
        _, item, material = self.pick(name)
        address = reverse("admin:courses_material_change", args=[material.pk])
        self.client.force_login(self.user)
        shown = item.own | {"override": "hidden" if item.withdrawn else "released" if item.released_at else ""}
        self.form = address, form_values(self.client.get(address), "title"), item, shown

    def save_stale_form(self, change):
        now, (address, values, item, shown), self.form = self.now("save a stale form"), self.form, None
        field, value = change or ("title", "A title")
        if field.endswith("_at"):
            value = day(value)
        sent = f"{value:%Y-%m-%dT%H:%M}" if isinstance(value, datetime) else {True: "on", False: []}.get(value, value)
        self.client.force_login(self.user)
        saved = self.client.post(address, values | {field: sent or ([] if field == "staff_only" else "")})
        if saved.status_code == 200:
            assert "must be after the release" in saved.text
        elif field in OPEN and value != shown[field]:
            item.set(field, value, now, overrule=False)
        elif field == "override" and value != shown[field] and not (value == "released" and item.released_at):
            item.by_hand(value, now)

    @precondition(has_materials)
    @rule(name=names)
    def restore_or_read_again(self, name):
        name, item, material = self.pick(name)
        if (earlier := versions.earlier(material).first()) is None:
            self.now("read again")
            edits.reread([material])
            return
        with earlier.file.open() as file:
            (word,) = words_in(file.read().decode())
        item.put(word, self.now("restore"))
        edits.restore(material, earlier.pk, "ana")
        for export in self.queue:
            export.newer.add(name)

    @precondition(lambda self: len(self.items) > 1)
    @rule(name=names)
    def remove(self, name):
        self.now("remove")
        name, _, material = self.pick(name)
        edits.remove(material)
        del self.items[name]
        for export in self.queue:
            export.removed.add(name)

    @precondition(lambda self: not self.queue and len(self.terms) < 3)
    @rule(shift=st.sampled_from([0, 2, 7]).map(timedelta))
    def copy_course(self, shift):
        self.now("copy")
        listed = {material.name for material in new_term.first_day(self.course, day(0).date())}
        self.course = new_term.copy_course(self.course, f"C{next(self.numbers)}", "", shift)
        self.items = {name: item.next_term(shift) for name, item in self.items.items()}
        self.terms.append((self.course, self.items))
        assert listed == {name for name, item in self.items.items() if item.is_open(day(0) + shift)}
        self.work()

    @rule(passed=st.sampled_from([1, 2, 4, 31]))
    def wait(self, passed):
        self.now("wait")
        self.clock.shift(timedelta(passed))
        versions.delete_expired()

    @invariant()
    def students_see_what_they_may(self):
        self.taken["steps"] += 1
        now = timezone.now()
        for course, items in self.terms:
            allowed = {name for name, item in items.items() if item.is_open(now)}
            assert {material.name for material in course.materials.all() if not access.why_hidden(material)} == allowed
            visible = access.visible_materials(access.STUDENT).filter(course=course).values_list("name", flat=True)
            assert set(visible) == {name for name in allowed if items[name].indexed}
        words = {item.word for item in self.items.values() if item.indexed and item.is_open(now)}
        assert words_in([found["text"] for found in search(self.course.code, QUESTION, limit=10)["passages"]]) == words
        answer = ask(self.course.code, QUESTION, explain=True)  # often from the cache
        assert words_in([answer[part] for part in ("answer", "context", "ranked")]) <= words

    @invariant()
    def no_file_is_lost(self):
        for course, items in self.terms:
            stored = {name: set() for name in items}
            for name, file in course.materials.values_list("name", "versions__file"):
                with upload_storage.local_copy(file) as path:
                    stored[name] |= words_in(path.read_text())
            for name, item in items.items():
                kept = {word for word, replaced_at in item.earlier.items() if replaced_at + KEPT > timezone.now()}
                assert {item.word, *kept} <= stored[name]


@pytest.mark.django_db(transaction=True)
def test_nothing_hidden_is_shown_and_nothing_is_lost(light, home, client, admin_user):
    options = hypothesis.settings(
        max_examples=max(1, min(STEPS // STEPS_A_RUN, 10)),
        stateful_step_count=STEPS_A_RUN,
        deadline=None,
        database=None,
        suppress_health_check=list(hypothesis.HealthCheck),
        phases=[hypothesis.Phase.generate],  # a step takes too long for shrinking
    )
    seeds = itertools.count(1000 * int(os.environ.get("TEST_SEED", 1)))
    with time_machine.travel(0, tick=False) as clock:
        Staff.client, Staff.user, Staff.clock = client, admin_user, clock
        while Staff.taken["steps"] < STEPS:
            seeded = hypothesis.seed(next(seeds))(lambda: Staff())
            stateful.run_state_machine_as_test(seeded, settings=options)
    print(dict(Staff.taken))
