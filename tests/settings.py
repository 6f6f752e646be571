"""The real settings, in a data folder of their own. With DATABASE_URL set, the tests run on PostgreSQL."""

import atexit
import gc
import os
import shutil
import tempfile

gc.set_threshold(50_000)  # as in api.cli
for name in [name for name in os.environ if name.startswith("ASKCOURSE_") and name != "ASKCOURSE_SAMPLES"]:
    del os.environ[name]
os.environ["ASKCOURSE_HOME"] = tempfile.mkdtemp(prefix="askcourse-tests-")
atexit.register(shutil.rmtree, os.environ["ASKCOURSE_HOME"], ignore_errors=True)

from api import settings as real  # noqa: E402
from api.settings import *  # noqa: E402, F403

if real.DATABASES["default"]["ENGINE"] == "django.db.backends.sqlite3":
    # A file, so that threads meet the same locks as in service.
    real.DATABASES["default"]["TEST"] = {"NAME": real.ASKCOURSE_HOME / "test.sqlite3"}
PASSWORD_HASHERS = ["django.contrib.auth.hashers.MD5PasswordHasher"]
WHITENOISE_AUTOREFRESH = True  # or each test client would index the static files anew
