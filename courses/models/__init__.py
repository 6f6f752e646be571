from courses.models.api_key import ApiKey
from courses.models.archive import Archive
from courses.models.cache_entry import CacheEntry
from courses.models.course import Course
from courses.models.embedding import Embedding
from courses.models.index_build import IndexBuild
from courses.models.material import Material
from courses.models.material_version import MaterialVersion
from courses.models.membership import Membership
from courses.models.passage import Passage
from courses.models.routing_outcome import OutcomeDetail, RoutingOutcome
from courses.models.worker import Worker

__all__ = [
    "ApiKey",
    "Archive",
    "CacheEntry",
    "Course",
    "Embedding",
    "IndexBuild",
    "Material",
    "MaterialVersion",
    "Membership",
    "OutcomeDetail",
    "Passage",
    "RoutingOutcome",
    "Worker",
]
