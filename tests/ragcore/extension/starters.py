"""The starter components, and ones that differ from them in a single way."""

from importlib import import_module

from ragcore.extension.component import Kind
from ragcore.extension.registry import BASES

STARTERS = {
    kind: getattr(import_module(f"ragcore.scaffold.starters.{kind}"), f"Starter{BASES[kind].__name__}") for kind in Kind
}


def variant(kind, **changes):
    return type("Mine", (STARTERS[kind],), {"name": "mine", **changes})


def searching(search):
    """A retriever whose `search(request, proper)` may call the starter's own search."""

    class Index:
        def __init__(self, proper):
            self.search = lambda request: search(request, proper.search)

    return variant(Kind.RETRIEVER, open=lambda self, request: Index(STARTERS[Kind.RETRIEVER].open(self, request)))


def returning(kind, result):
    """A component whose one method gives `result(request)`."""
    if kind is Kind.RETRIEVER:
        return searching(lambda request, proper: result(request))
    (method,) = getattr(BASES[kind], "__abstractmethods__", ["final_order"])  # a ranker has to override nothing
    return variant(kind, **{method: lambda self, request: result(request)})


def explode(request):
    raise RuntimeError("the <b>server</b> is on fire")
