from courses.models.accounts import ApiKey, ClassLink, LoginAttempt, Membership, Submission
from courses.models.answers import (
    ApprovedAnswer,
    ApprovedRevision,
    ApprovedSource,
    CacheEntry,
    StaffMessage,
    StaffQuestion,
)
from courses.models.course import Course
from courses.models.index import Embedding, IndexBuild, Passage, RetrieverIndex
from courses.models.jobs import Worker
from courses.models.limits import MonthlySpending, QuestionCount
from courses.models.lti import LtiAccount, LtiCourseLink, LtiInvitation, LtiKey, LtiNonce, LtiPlatform
from courses.models.materials import Archive, Material, MaterialEvent, MaterialVersion, SourceConflict
from courses.models.notifications import Delivery, DigestOptOut, Notification
from courses.models.outcomes import ComponentFailure, DailyTotals, OutcomeDetail, RoutingOutcome, Turn
from courses.models.quality import Calibration, CalibrationPolicy, Evaluation, LabelledQuestion, SplitTest
from courses.models.sources import CourseSource, SourceSync, SyncedItem

__all__ = [
    "ApiKey",
    "ApprovedAnswer",
    "ApprovedRevision",
    "ApprovedSource",
    "Archive",
    "CacheEntry",
    "Calibration",
    "CalibrationPolicy",
    "ClassLink",
    "ComponentFailure",
    "Course",
    "CourseSource",
    "DailyTotals",
    "Delivery",
    "DigestOptOut",
    "Embedding",
    "Evaluation",
    "IndexBuild",
    "LabelledQuestion",
    "LoginAttempt",
    "LtiAccount",
    "LtiCourseLink",
    "LtiInvitation",
    "LtiKey",
    "LtiNonce",
    "LtiPlatform",
    "Material",
    "MaterialEvent",
    "MaterialVersion",
    "Membership",
    "MonthlySpending",
    "Notification",
    "OutcomeDetail",
    "Passage",
    "QuestionCount",
    "RetrieverIndex",
    "RoutingOutcome",
    "SourceConflict",
    "SourceSync",
    "SplitTest",
    "StaffMessage",
    "StaffQuestion",
    "Submission",
    "SyncedItem",
    "Turn",
    "Worker",
]
