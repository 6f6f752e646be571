from django.urls import re_path

from api.v1.routes import approved, courses, jobs, materials, questions, reference, settings, students, threads

_COURSE = "courses/(?P<code>[^/]+)"
_ID = "(?P<id>[0-9]{1,18})"
_UUID = "(?P<id>[0-9a-fA-F]{8}-[0-9a-fA-F]{4}-[0-9a-fA-F]{4}-[0-9a-fA-F]{4}-[0-9a-fA-F]{12})"
_ROUTES = {
    f"{_COURSE}/ask": questions.Ask,
    f"{_COURSE}/ask/stream": questions.AskStream,
    f"{_COURSE}/ask/batch": questions.Batch,
    f"{_COURSE}/search": questions.Search,
    f"answers/{_UUID}/feedback": questions.Feedback,
    f"answers/{_UUID}/thread": threads.StudentThread,
    f"{_COURSE}/questions": threads.Questions,
    f"{_COURSE}/questions/{_UUID}": threads.OneQuestion,
    f"{_COURSE}/questions/{_UUID}/reply": threads.Reply,
    f"{_COURSE}/questions/{_UUID}/dismiss": threads.Dismiss,
    f"{_COURSE}/approved-answers": approved.ApprovedAnswers,
    f"{_COURSE}/approved-answers/import": approved.Import,
    f"{_COURSE}/approved-answers/export": approved.Export,
    f"{_COURSE}/approved-answers/{_ID}": approved.OneApprovedAnswer,
    "courses": courses.Courses,
    _COURSE: courses.OneCourse,
    f"{_COURSE}/settings": settings.Settings,
    f"{_COURSE}/metrics": courses.Metrics,
    f"{_COURSE}/cache": courses.Cache,
    f"{_COURSE}/materials": materials.Materials,
    f"{_COURSE}/materials/external/(?P<external_id>.*[^/])": materials.MaterialByExternalId,
    f"{_COURSE}/materials/{_ID}": materials.MaterialById,
    f"{_COURSE}/archives/{_ID}": materials.OneArchive,
    f"{_COURSE}/links": students.Links,
    f"{_COURSE}/students/export": students.Export,
    f"{_COURSE}/students/erase": students.Erase,
    f"{_COURSE}/builds": jobs.Builds,
    f"{_COURSE}/builds/{_UUID}": jobs.OneBuild,
    f"{_COURSE}/calibrations": jobs.Calibrations,
    f"{_COURSE}/calibrations/{_ID}": jobs.OneCalibration,
}

# The closing slash is optional, since redirecting a POST would lose its body.
urlpatterns = [
    *(re_path(f"^{pattern}/?$", route.as_view()) for pattern, route in _ROUTES.items()),
    re_path("^schema/?$", reference.schema, name="schema"),
    re_path("^docs/?$", reference.docs),
]
