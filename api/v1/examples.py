"""The examples of the schema. They work on the sample course."""

from drf_spectacular.utils import OpenApiExample


def _sent(name: str, **body: object) -> OpenApiExample:
    return OpenApiExample(name, body, request_only=True)


_MIDTERM, _USER = "When is the midterm?", "student-4711"
_SENTENCE = "The midterm is on 14 October in room 204."
_PLACE = {"material": "syllabus.pdf", "title": "Syllabus", "locator": {"page": 2, "heading": "Exams"}}
_IDS = {"material_id": 7, "external_id": "file-81", "source_url": "https://lms.example.edu/files/81"}
_ANSWER = {
    "id": "6f1c2b9e-5d0a-4c57-9a43-0b8f6f0e7d21",
    "status": "answered",
    "reason": "",
    "answer": _SENTENCE,
    "note": "",
    "support": "",
    "confidence": 0.91,
    "level": "high",
    "risk": "low",
    "citations": [_PLACE | _IDS | {"quote": _SENTENCE, "url": "https://ask.example.edu/sources/TOKEN/#quote"}],
    "related": [],
    "context": [_PLACE | {"text": _SENTENCE}],
    "route": {"action": "retrieve-standard", "query_confidence": 84, "reasons": []},
    "cached": False,
    "from_staff": False,
    "matched_question": "",
    "similar_questions": [],
    "k": 1,
    "iterations": 1,
    "degraded": [],
    "cost": {"input_tokens": 0, "output_tokens": 0, "usd": 0.0},
    "timing_ms": {"total": 61.2, "rerank": 48.0},
}

ASK = [
    _sent("A question", question=_MIDTERM, user=_USER, conversation="chat-1"),
    _sent("A follow-up", question="Where?", user=_USER, conversation="chat-1"),
    _sent("Filtered", question="How does binary search work?", user=_USER, filters={"week": {"lte": 5}}),
    OpenApiExample("An answer", _ANSWER, response_only=True, status_codes=[200]),
]
BATCH = [_sent("Two questions", questions=[{"question": _MIDTERM}, {"question": "Are grades curved?", "user": _USER}])]
SEARCH = [_sent("A search", question="binary search", limit=3)]
FEEDBACK = [_sent("A thumb down", correct=False, rating=2, comment="The room has changed.")]
PASS_TO_STAFF = [_sent("With a message", text="I cannot come on Mondays.")]
REPLY = [_sent("A reply", text="Yes, every lecture is recorded.")]
APPROVED = [_sent("An answer", questions=["Are lectures recorded?"], answer="Yes, every lecture is recorded.")]
SETTINGS = [_sent("Two settings", settings={"retriever": ["hnsw", "bm25"], "cache.size": 500})]
STUDENT = [_sent("A student", user=_USER)]
COURSE = [_sent("A course", code="BIO110", title="Cell Biology", language="en", time_zone="Europe/Berlin")]
MATERIAL_CHANGES = [
    _sent("Release it later", release_at="2027-03-01T09:00"),
    _sent("Show it now", staff_only=False, release_at=None, metadata={"week": 3, "kind": ["example"]}),
]
CALIBRATION = [_sent("A dry run", dry_run=True)]
START = [OpenApiExample("A day", "2026-09-01")]
