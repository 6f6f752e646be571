"""A table of vectors for each index, shared by all machines. Like a snapshot, it can be made again."""

import struct
from collections.abc import Callable
from dataclasses import dataclass

import numpy as np
from django.db import DatabaseError, connection, transaction

from ragcore import ConfigurationError, IndexRequest

PREFIX = "pgvector_"
WIDEST_GRAPH = 2000  # pgvector indexes no longer vectors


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
    in_use: Callable[[], bool]
    vectors: np.ndarray
    has_graph: bool

    @classmethod
    def of(cls, request: IndexRequest, graph_from: int) -> "Table":
        vectors = request.corpus.vectors
        has_graph = len(vectors) >= graph_from and vectors.shape[1] <= WIDEST_GRAPH
        return cls(PREFIX + request.index_id, request.in_use, vectors, has_graph)

    def ensure(self) -> bool:
        """Make it unless it exists. False if its index is no longer in use."""
        with transaction.atomic(), connection.cursor() as cursor:
            cursor.execute("SELECT pg_advisory_xact_lock(hashtext(%s))", [self.name])
            cursor.execute("SELECT 1 FROM pg_class WHERE relname = %s AND pg_table_is_visible(oid)", [self.name])
            if cursor.fetchone():
                return True
            if not self.in_use():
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


def drop_table(index_id: str) -> None:
    with transaction.atomic(), connection.cursor() as cursor:
        cursor.execute("SET LOCAL lock_timeout = '5s'")  # a dump holds each table until it ends
        cursor.execute("SELECT pg_advisory_xact_lock(hashtext(%s))", [PREFIX + index_id])
        cursor.execute(f"DROP TABLE IF EXISTS {PREFIX}{index_id}")
