"""The `pgvector` retriever. It is a plugin like the others, and lives here because it uses Django's connection."""

from pydantic import Field

import ragcore
from ragcore import DiscardRequest, IndexRequest, Retriever, SearchIndex, hookimpl


# The process that reads files loads every plugin too, and has no Django: so `tables` and `search` are imported late.
class PgvectorRetriever(Retriever):
    """Vector search inside PostgreSQL, in place of hnsw, so that web processes hold no vector index."""

    name = "pgvector"

    class Options(ragcore.Options):
        exact_below: int = Field(10_000, ge=0, description="Search exactly when fewer passages than this are allowed.")
        breadth: int = Field(200, ge=10, le=1000, description="Passages kept in view while walking the graph.")

    def warm_up(self) -> None:
        from courses.pgvector.tables import require_extension

        require_extension()

    def open(self, request: IndexRequest) -> SearchIndex:
        from courses.pgvector.search import TableIndex
        from courses.pgvector.tables import Table

        self.warm_up()  # the database may have been restored since
        table = Table.of(request, self.options.exact_below)
        table.ensure()
        return TableIndex(table, self.options.exact_below, self.options.breadth)

    def discard(self, request: DiscardRequest) -> None:
        from courses.pgvector.tables import drop_table

        drop_table(request.index_id)


@hookimpl
def register_retrievers() -> list[type[Retriever]]:
    return [PgvectorRetriever]
