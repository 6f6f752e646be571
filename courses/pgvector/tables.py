"""A table of vectors for each index, shared by all machines. Like a snapshot, it can be made again."""

import hashlib
import logging
import re
import struct
from dataclasses import dataclass

import numpy as np
from django.db import DatabaseError, connection, transaction
from django.db.models import F, Q

from courses.models import IndexBuild
from ragcore import ConfigurationError, IndexRequest

logger = logging.getLogger(__name__)

PREFIX = "pgvector_"
WIDEST_GRAPH = 2000  # pgvector indexes no longer vectors
_BUILD = re.compile(r"[0-9a-f]{32}")


def require_extension() -> None:
    if connection.vendor != "postgresql":
        raise ConfigurationError("The retriever 'pgvector' needs PostgreSQL. Set DATABASE_URL, or choose hnsw.")
    with transaction.atomic(), connection.cursor() as cursor:
        cursor.execute("SELECT pg_advisory_xact_lock(hashtext(%s))", [PREFIX])
        try:
            cursor.execute("CREATE EXTENSION IF NOT EXISTS vector")
        except DatabaseError as error:
            advice = "Install pgvector on the database server, and run CREATE EXTENSION vector as its superuser."
            cause = str(error).partition("\n")[0]
            raise ConfigurationError(f"The retriever 'pgvector' cannot start ({cause}). {advice}") from error


@dataclass(frozen=True, eq=False)
class Table:
    name: str
    build: str
    vectors: np.ndarray
    has_graph: bool

    @classmethod
    def of(cls, request: IndexRequest, graph_from: int) -> "Table":
        """Named after the vectors too: a machine that remade its snapshot may have other passages in each position."""
        build = next((part for part in reversed(request.folder.parts) if _BUILD.fullmatch(part)), "")
        vectors = request.corpus.vectors
        content = hashlib.sha256(np.ascontiguousarray(vectors).data).hexdigest()[:16]
        has_graph = len(vectors) >= graph_from and vectors.shape[1] <= WIDEST_GRAPH
        return cls(f"{PREFIX}{build}_{content}", build, vectors, has_graph)

    def ensure(self) -> bool:
        """Make it unless it exists. False if its build is no longer in use."""
        with transaction.atomic(), connection.cursor() as cursor:
            cursor.execute("SELECT pg_advisory_xact_lock(hashtext(%s))", [self.name])
            cursor.execute("SELECT 1 FROM pg_class WHERE relname = %s AND pg_table_is_visible(oid)", [self.name])
            if cursor.fetchone():
                return True
            if self.build not in _builds_in_use():
                return False
            dimension = self.vectors.shape[1]
            cursor.execute(f"CREATE TABLE {self.name} (place integer NOT NULL, embedding vector({dimension}) NOT NULL)")
            with cursor.copy(f"COPY {self.name} FROM STDIN (FORMAT BINARY)") as copy:
                copy.set_types(["integer", "bytea"])  # the bytes are those of pgvector's binary form
                for place, vector in enumerate(self.vectors):
                    copy.write_row((place, struct.pack(">HH", dimension, 0) + vector.astype(">f4").tobytes()))
            if self.has_graph:
                cursor.execute(f"CREATE INDEX ON {self.name} USING hnsw (embedding vector_ip_ops)")
            cursor.execute(f"ANALYZE {self.name}")
            return True


def _builds_in_use() -> set[str]:
    builds = IndexBuild.objects.filter(Q(state=IndexBuild.State.RUNNING) | Q(course__active_build=F("pk")))
    return {pk.hex for pk in builds.values_list("pk", flat=True)}


def stored_tables() -> list[str]:
    with connection.cursor() as cursor:
        query = "SELECT relname FROM pg_class WHERE relkind = 'r' AND relname ~ %s AND pg_table_is_visible(oid)"
        cursor.execute(query, [f"^{PREFIX}{_BUILD.pattern}_[0-9a-f]+$"])
        return [name for (name,) in cursor.fetchall()]


def drop_unused_tables() -> None:
    """Of every course, so that one call also makes up for any that a crash cut off."""
    if connection.vendor != "postgresql":
        return
    try:
        names = stored_tables()  # listed first, so that a build that starts now is spared
        in_use = _builds_in_use() if names else set()
        for name in names:
            if name.split("_")[1] not in in_use:
                with transaction.atomic(), connection.cursor() as cursor:
                    cursor.execute("SET LOCAL lock_timeout = '5s'")  # a dump holds each table until it ends
                    cursor.execute(f"DROP TABLE IF EXISTS {name}")
    except DatabaseError as error:
        logger.warning("Old pgvector tables are left for the next build to drop: %s", error)
