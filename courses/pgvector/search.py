"""Searches a table of vectors among exactly the passages that are allowed."""

from dataclasses import dataclass

import numpy as np
from django.db import ProgrammingError, connection, transaction

from courses.pgvector.tables import Table
from ragcore import Hit, SearchRequest, Unavailable

WIDEST_WALK = 1000  # pgvector's limit


@dataclass(frozen=True, eq=False)
class TableIndex:
    table: Table
    exact_below: int
    breadth: int

    def search(self, request: SearchRequest) -> list[Hit]:
        if request.vector is None:
            raise Unavailable("the question has no vector")
        try:
            return self._in_database(request, request.vector)
        except ProgrammingError:  # the table is gone
            if self.table.ensure():
                return self._in_database(request, request.vector)
        # A newer build took over after this question began. The snapshot's own vectors see it through.
        places = np.flatnonzero(request.allowed)
        scores = (self.table.vectors @ request.vector)[places]
        return [Hit(int(places[best]), float(scores[best])) for best in np.argsort(-scores)[: request.limit]]

    def _in_database(self, request: SearchRequest, vector: np.ndarray) -> list[Hit]:
        allowed = int(request.allowed.sum())
        # pgvector filters after its walk, so the walk is widened by as much as the filter will take away.
        walk = max(self.breadth, request.limit) * len(request.allowed) // max(1, allowed)
        mask = np.packbits(request.allowed, bitorder="little").tobytes()
        values: dict[str, str | bytes] = {"vector": str(vector.tolist()), "allowed": mask}
        query = (
            f"SELECT place, embedding <#> %(vector)s::vector AS distance FROM {self.table.name} "
            f"WHERE get_bit(%(allowed)s, place) = 1 ORDER BY {{}} LIMIT {int(request.limit)}"
        )
        with transaction.atomic(), connection.cursor() as cursor:
            rows = []
            if self.table.has_graph and allowed >= self.exact_below and walk <= WIDEST_WALK:
                # The planner cannot know what the mask lets through, and would guess at next to nothing.
                cursor.execute(f"SET LOCAL hnsw.ef_search = {walk}; SET LOCAL enable_seqscan = off")
                cursor.execute(query.format("distance"), values)
                rows = cursor.fetchall()
                cursor.execute("SET LOCAL enable_seqscan TO DEFAULT")
            if len(rows) < min(request.limit, allowed):
                # The graph cannot serve this order, so the search is exact.
                cursor.execute(query.format("(embedding <#> %(vector)s::vector) + 0, place"), values)
                rows = cursor.fetchall()
        return [Hit(place, -distance) for place, distance in rows]
