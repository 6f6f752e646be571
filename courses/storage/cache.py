"""A course's cached answers, as rows that every process shares."""

from collections.abc import Sequence
from datetime import timedelta

import numpy as np
from django.conf import settings
from django.db import IntegrityError, transaction
from django.utils import timezone
from pydantic import TypeAdapter, ValidationError

from courses.models import CacheEntry
from courses.storage import raw_sql, vectors
from ragcore import QueryConfidence
from ragcore.ports import CachedAnswer
from ragcore.values.answer import Reply

LATEST = 200  # entries that a rewording is looked for among, which takes a millisecond or two

_REPLY = TypeAdapter(Reply)
_CONFIDENCE = TypeAdapter(QueryConfidence)
_CONTENT = ["signature", "question", "reply", "query_confidence", "vector"]
# Keys and signatures cover the course, and leaving it out keeps the database on their indexes.
_LIVE = f'SELECT {", ".join(_CONTENT)} FROM courses_cacheentry WHERE "key" = %s AND NOT is_claim AND expires_at > %s'
_VECTORS = f"""
    SELECT "key", vector FROM courses_cacheentry
    WHERE signature = %s AND NOT is_claim AND expires_at > %s AND vector IS NOT NULL ORDER BY id DESC LIMIT {LATEST}
"""
_COUNT_HIT = 'UPDATE courses_cacheentry SET hits = hits + 1, used_at = %s WHERE "key" = %s'


class DatabaseCache:
    def __init__(self, course_id: int) -> None:
        self._course_id = course_id

    def get(self, key: str) -> CachedAnswer | None:
        for signature, question, reply, confidence, vector in raw_sql.run(_LIVE, key, timezone.now()):
            try:
                stored = _REPLY.validate_json(reply), _CONFIDENCE.validate_json(confidence)
                return CachedAnswer(key, signature, question, *stored, vectors.from_bytes(vector) if vector else None)
            except ValidationError:  # written by another release
                CacheEntry.objects.filter(key=key).delete()
        return None

    def closest(self, signature: str, vector: np.ndarray, least: float, most: int) -> Sequence[CachedAnswer]:
        rows = raw_sql.run(_VECTORS, signature, timezone.now())
        similarities = sorted(((vectors.from_bytes(own) @ vector, key) for key, own in rows), reverse=True)
        return [entry for similarity, key in similarities[:most] if similarity >= least and (entry := self.get(key))]

    def count_hit(self, key: str) -> None:
        raw_sql.run(_COUNT_HIT, timezone.now(), key)

    def claim(self, key: str, seconds: float) -> bool:
        now = timezone.now()
        claim = {"is_claim": True, "used_at": now, "expires_at": now + timedelta(seconds=seconds)}
        try:
            with transaction.atomic():
                CacheEntry.objects.create(course_id=self._course_id, key=key, **claim)
        except IntegrityError:
            return bool(CacheEntry.objects.filter(key=key, expires_at__lte=now).update(**claim))
        return True

    def release(self, key: str) -> None:
        CacheEntry.objects.filter(key=key, is_claim=True).delete()

    def put(self, entry: CachedAnswer, hours: float, size: int) -> None:
        now = timezone.now()
        row = CacheEntry(
            course_id=self._course_id,
            key=entry.key,
            signature=entry.signature,
            status=entry.reply.status,
            used_at=now,
            expires_at=now + timedelta(hours=min(hours, 24 * settings.ASKCOURSE_RETENTION_DAYS)),
            question=entry.question,
            query_confidence=_CONFIDENCE.dump_python(entry.query_confidence, mode="json"),
            reply=_REPLY.dump_python(entry.reply, mode="json"),
            vector=None if entry.vector is None else vectors.to_bytes(entry.vector),
        )
        changed = [*_CONTENT, "is_claim", "status", "hits", "used_at", "expires_at"]
        rows = CacheEntry.objects.filter(course_id=self._course_id)
        CacheEntry.objects.bulk_create([row], update_conflicts=True, unique_fields=["key"], update_fields=changed)
        if rows.count() > size:
            rows.filter(expires_at__lte=now).delete()
            surplus = rows.filter(is_claim=False).order_by("-used_at", "-pk").values("pk")[size:]
            CacheEntry.objects.filter(pk__in=surplus).delete()
