"""Holds an index to the embedder that made its vectors. Those of any other cannot be compared with them."""

import numpy as np

from courses.models import Embedding, IndexBuild
from courses.storage import vectors
from courses.storage.snapshots import cited_versions, passages_of
from ragcore import Embedder, Unavailable
from ragcore.config.components import Components
from ragcore.extension.component import Kind
from ragcore.extension.embedder_checks import passage_vectors

UNKNOWN = "unknown"
PASSAGES_COMPARED = 8
LEAST_COSINE = 0.995  # leaves room for the rounding of another CPU


def embedder_of(build: IndexBuild, components: Components) -> Embedder:
    embedder: Embedder = components.get(Kind.EMBEDDER)
    identity = identity_of(embedder, components)
    if not build.embedder_model:  # release 0.1.0 kept only a name, so the vectors themselves have to tell
        same = build.model == embedder.model or _reproduces_vectors(embedder, build)
        build.embedder_model = identity if same else UNKNOWN
        build.fingerprints = fingerprints_of(components) if same else {}
        IndexBuild.objects.filter(pk=build.pk, embedder_model="").update(
            embedder_model=build.embedder_model, fingerprints=build.fingerprints
        )
    if identity != build.embedder_model:
        raise Unavailable("The embedding model has changed, so the materials have to be indexed again.")
    return embedder


def identity_of(embedder: Embedder, components: Components) -> str:
    """Its `model`, and the fingerprints that this leaves out, such as those of an embedder that it builds on."""
    named = embedder.model
    return " ".join([named, *(one for one in fingerprints_of(components).values() if one not in named)])


def fingerprints_of(components: Components) -> dict[str, str]:
    return {model.name: model.fingerprint for model in components.models([Kind.EMBEDDER])}


def _reproduces_vectors(embedder: Embedder, build: IndexBuild) -> bool:
    embeddings = Embedding.objects.filter(course=build.course_id, model=vectors.model_key(build.model))
    embedded = passages_of(cited_versions(build), build).filter(digest__in=embeddings.values("digest"))
    if not (passages := list(embedded.order_by("digest")[:PASSAGES_COMPARED])):
        return False
    stored = dict(embeddings.filter(digest__in=[p.digest for p in passages]).values_list("digest", "vector"))
    old = np.array([vectors.rows_from_bytes(stored[passage.digest])[0] for passage in passages], dtype=np.float32)
    new = np.array([rows[0] for rows in passage_vectors(embedder, [passage.as_value() for passage in passages])])
    return old.shape == new.shape and bool((old * new).sum(axis=1).min() >= LEAST_COSINE)
