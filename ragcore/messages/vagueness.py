"""Tells a message that names nothing narrower than the course itself, such as "hw?" or "chemistry"."""

from ragcore.lookups.texts import texts_of
from ragcore.ports import CourseStore, OpenCourse
from ragcore.text.english.messages import subject_words
from ragcore.text.tokenizer import stem, stop_words, terms

LONGEST_SUBJECT = 2  # words
LEAST_PASSAGES = 20  # among fewer, any word is common
COMMON_SHARE = 0.5  # of the passages


def names_no_subject(message: str, store: CourseStore) -> bool:
    named = subject_words(message)
    if len(named) > LONGEST_SUBJECT or stop_words("en").intersection(named) or not (course := store.open()):
        return False
    return all(_is_the_courses_subject(stem(word, "en"), course) for word in named)


def _is_the_courses_subject(term: str, course: OpenCourse) -> bool:
    """It stands in most passages, or in the title of the syllabus."""
    view, texts = course.view, texts_of(course.snapshot.corpus)
    if view.size >= LEAST_PASSAGES and len(view.positions_with(term)) >= COMMON_SHARE * view.size:
        return True
    titles = (
        texts[id].first_heading for id, one in view.materials.items() if "syllabus" in one.name.lower() and id in texts
    )
    return any(term in terms(title, "en") for title in titles)
