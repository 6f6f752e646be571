from django.urls import path

from api.student import actions, views
from courses.services.students import class_links
from courses.services.students.links import PATH

app_name = "student"
urlpatterns = [
    path(f"{PATH}/<str:token>/", views.by_pass, name="pass"),
    path(f"{class_links.PATH}/<slug:secret>/", views.by_class_link, name="class_link"),
    path("courses/<str:code>/", views.by_code, name="course"),
    path("student/ask", actions.Ask.as_view(), name="ask"),
    path("student/replies", actions.Replies.as_view(), name="replies"),
    path("student/conversations", actions.Conversations.as_view(), name="conversations"),
    path("student/conversations/<path:conversation>", actions.Conversation.as_view()),
    path("student/answers/<uuid:answer_id>/feedback", actions.Feedback.as_view(), name="feedback"),
    path("student/answers/<uuid:answer_id>/staff", actions.AskStaff.as_view(), name="ask_staff"),
    path("student/answers/<uuid:answer_id>/messages", actions.WriteToStaff.as_view(), name="write_to_staff"),
]
