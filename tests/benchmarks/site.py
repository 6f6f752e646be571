"""Asks question sets of a site of their own, for the benchmarks."""

import os
import tempfile
from contextlib import contextmanager

import django


@contextmanager
def site(home=None):
    """Django on a data folder of its own, which is kept if it is named."""
    with tempfile.TemporaryDirectory() as scratch:
        os.environ.update(ASKCOURSE_HOME=str(home or scratch), DJANGO_SETTINGS_MODULE="api.settings")
        os.environ.pop("DATABASE_URL", None)
        os.environ.pop("ASKCOURSE_UPLOADS", None)  # a benchmark writes freely, so only ever to a site of its own
        django.setup()
        from courses.management.base import migrate

        migrate()
        yield


def indexed_courses(questions):
    from courses.services.course import courses
    from courses.services.index import build_runner
    from courses.services.materials import ingest, materials

    found = {}
    for folder, language in sorted({(question.folder, question.language) for question in questions}):
        course = courses.ensure_course(folder.name, language)
        if course.active_build is None:
            ingest.take_paths(course, [folder], materials.MaterialSettings())
            build_runner.build_now(course)
        found[folder.name] = courses.find_course(folder.name)
    return found


def answers(questions, settings=(), use_cache=False):
    """Each question's Answer under these settings. Without the cache, no question leaves a mark on a later one."""
    from courses.access import Caller
    from courses.components import pipeline_for, registry
    from courses.services.ask import warm_up
    from courses.storage.store import DatabaseStore
    from ragcore.config.configuration import with_settings

    by_code = indexed_courses(questions)
    for course in by_code.values():
        course.configuration = with_settings({}, settings, registry())
        warm_up(course)
    for question in questions:
        course = by_code[question.course]
        pipeline = pipeline_for(course)
        store = DatabaseStore(course, pipeline.components, Caller(trial=not use_cache), use_cache=use_cache)
        answer = pipeline.ask(question.case.question, store)
        if answer.trace.degraded:
            raise SystemExit(f"{', '.join(answer.trace.degraded)} failed, so the figures would mean nothing.")
        yield answer
