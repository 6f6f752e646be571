from courses.models.api_key import ApiKey
from courses.models.approved_answer import ApprovedAnswer, ApprovedSource
from courses.models.archive import Archive
from courses.models.cache_entry import CacheEntry
from courses.models.calibration import Calibration, CalibrationPolicy
from courses.models.component_failure import ComponentFailure
from courses.models.course import Course
from courses.models.daily_totals import DailyTotals
from courses.models.embedding import Embedding
from courses.models.evaluation import Evaluation
from courses.models.index_build import IndexBuild
from courses.models.labelled_question import LabelledQuestion
from courses.models.login_attempt import LoginAttempt
from courses.models.lti import LtiAccount, LtiCourseLink, LtiKey, LtiNonce, LtiPlatform
from courses.models.material import Material
from courses.models.material_version import MaterialVersion
from courses.models.membership import Membership
from courses.models.monthly_spending import MonthlySpending
from courses.models.passage import Passage
from courses.models.question_count import QuestionCount
from courses.models.routing_outcome import OutcomeDetail, RoutingOutcome
from courses.models.split_test import SplitTest
from courses.models.staff_question import StaffQuestion
from courses.models.worker import Worker

__all__ = [
    "ApiKey",
    "ApprovedAnswer",
    "ApprovedSource",
    "Archive",
    "CacheEntry",
    "Calibration",
    "CalibrationPolicy",
    "ComponentFailure",
    "Course",
    "DailyTotals",
    "Embedding",
    "Evaluation",
    "IndexBuild",
    "LabelledQuestion",
    "LoginAttempt",
    "LtiAccount",
    "LtiCourseLink",
    "LtiKey",
    "LtiNonce",
    "LtiPlatform",
    "Material",
    "MaterialVersion",
    "Membership",
    "MonthlySpending",
    "OutcomeDetail",
    "Passage",
    "QuestionCount",
    "RoutingOutcome",
    "SplitTest",
    "StaffQuestion",
    "Worker",
]
