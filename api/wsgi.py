import os

from django.core.wsgi import get_wsgi_application

os.environ["DJANGO_SETTINGS_MODULE"] = "api.settings"
application = get_wsgi_application()

from api import monitoring  # noqa: E402 (it needs Django to be set up)

monitoring.count_answers()
