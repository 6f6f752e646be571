import gc
import os
import sys

from django.core.wsgi import get_wsgi_application

os.environ["DJANGO_SETTINGS_MODULE"] = "api.settings"

sys.setswitchinterval(0.0005)  # by default a quick request waits 5 ms behind a busy thread after each system call
gc.disable()  # imports make many objects and no garbage, so the collector need not look at them, now or later
application = get_wsgi_application()

# These need Django to be set up. The admin and the API, in `urls`, would otherwise hold up the first requests.
from api import urls  # noqa: E402, F401
from api.server import monitoring  # noqa: E402

gc.freeze()
gc.enable()
monitoring.count_answers()
