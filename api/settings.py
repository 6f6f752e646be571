"""Settings, all read from the environment. docs/operations.md lists them."""

import shlex
from pathlib import Path
from typing import Any
from urllib.parse import urlsplit

from django.core.exceptions import ImproperlyConfigured
from platformdirs import user_data_path

import templates
from api.server import environment as env
from api.server import notification_settings
from api.server.environment import count, read
from api.server.secret_key import stored_secret

_MEGABYTE = 1024 * 1024

ASKCOURSE_HOME = read("ASKCOURSE_HOME", env.folder, user_data_path("askcourse"))
ASKCOURSE_URL = read("ASKCOURSE_URL", env.address, "")
ASKCOURSE_DEFAULTS: list[str] = read("ASKCOURSE_DEFAULTS", shlex.split, [])
ASKCOURSE_MODELS: dict[str, dict[str, str]] = read("ASKCOURSE_MODELS", env.model_labels, {})
ASKCOURSE_DEVICE = read("ASKCOURSE_DEVICE", env.device, "onnx")
ASKCOURSE_PRICES = {
    "input": read("ASKCOURSE_PRICE_INPUT", env.price, 0.01),
    "output": read("ASKCOURSE_PRICE_OUTPUT", env.price, 0.03),
}
ASKCOURSE_PROVIDERS: dict[str, Any] = read("ASKCOURSE_PROVIDERS", env.providers, {})
ASKCOURSE_LOCAL_ONLY = read("ASKCOURSE_LOCAL_ONLY", env.flag, False)
ASKCOURSE_LIMITS = {
    "file_bytes": read("ASKCOURSE_MAX_FILE_MB", count, 200) * _MEGABYTE,
    "pages": read("ASKCOURSE_MAX_PAGES", count, 5_000),
    "unpacked_bytes": read("ASKCOURSE_MAX_UNPACKED_MB", count, 2_048) * _MEGABYTE,
    "archive_entries": read("ASKCOURSE_MAX_ARCHIVE_ENTRIES", count, 20_000),
    "archive_depth": read("ASKCOURSE_MAX_ARCHIVE_DEPTH", count, 2),
    "seconds": read("ASKCOURSE_MAX_READ_SECONDS", count, 900),
    "memory_bytes": read("ASKCOURSE_MAX_READ_MEMORY_MB", count, 2_048) * _MEGABYTE,
}
ASKCOURSE_QUOTAS = {
    "student_minute": read("ASKCOURSE_STUDENT_PER_MINUTE", count, 30),
    "student_day": read("ASKCOURSE_STUDENT_PER_DAY", count, 500),
    "key_minute": read("ASKCOURSE_KEY_PER_MINUTE", count, 12_000),
    "class_link_hour": read("ASKCOURSE_CLASS_LINK_PER_HOUR", count, 1_000),
    "class_link_day": read("ASKCOURSE_CLASS_LINK_PER_DAY", count, 3_000),
    "demo_hour": read("ASKCOURSE_DEMO_PER_HOUR", count, 1_000),
}
ASKCOURSE_RETENTION_DAYS = read("ASKCOURSE_RETENTION_DAYS", env.count_up_to(100 * 365), 180)
ASKCOURSE_LINK_HOURS = read("ASKCOURSE_LINK_HOURS", env.count_up_to(365 * 24), 24)
ASKCOURSE_INSTRUCTORS_ADD_COURSES = read("ASKCOURSE_INSTRUCTORS_ADD_COURSES", env.flag, False)
ASKCOURSE_DEMO = read("_ASKCOURSE_DEMO", env.flag, False)  # how `serve --demo` tells its web processes
ASKCOURSE_OPEN_INDEXES = read("ASKCOURSE_OPEN_INDEXES", count, 32)
ASKCOURSE_WEB_PROCESSES = read("ASKCOURSE_WEB_PROCESSES", count, 1)
ASKCOURSE_WEB_THREADS = read("ASKCOURSE_WEB_THREADS", count, 32)
ASKCOURSE_TRUST_PROXY = read("ASKCOURSE_TRUST_PROXY", env.flag, False)
ASKCOURSE_METRICS_KEY = read("ASKCOURSE_METRICS_KEY", env.secret, "")
ASKCOURSE_SOURCE_HOSTS: list[str] = read("ASKCOURSE_SOURCE_HOSTS", env.hosts, [])
ASKCOURSE_SOURCE_FOLDERS: list[Path] = read("ASKCOURSE_SOURCE_FOLDERS", env.folders_apart_from(ASKCOURSE_HOME), [])
ASKCOURSE_OAUTH_KEYS: dict[str, tuple[str, str]] = read("ASKCOURSE_OAUTH_KEYS", env.oauth_keys, {})
ASKCOURSE_SYNC_MINUTES = read("ASKCOURSE_SYNC_MINUTES", env.count_up_to(24 * 60), 60)
ASKCOURSE_SOURCE_STALE_HOURS = read("ASKCOURSE_SOURCE_STALE_HOURS", env.count_up_to(365 * 24), 48)

ASKCOURSE_DIGEST_HOUR = read("ASKCOURSE_DIGEST_HOUR", notification_settings.hour, 7)
ASKCOURSE_WEBHOOK_URL = read("ASKCOURSE_WEBHOOK_URL", notification_settings.webhook_address, "")
ASKCOURSE_WEBHOOK_SECRET = read("ASKCOURSE_WEBHOOK_SECRET", notification_settings.webhook_secret, "")
_MAIL: dict[str, Any] = read("ASKCOURSE_EMAIL_URL", notification_settings.mail_server, {})
EMAIL_HOST, EMAIL_PORT, EMAIL_TIMEOUT = _MAIL.get("host", ""), _MAIL.get("port"), 30
EMAIL_HOST_USER, EMAIL_HOST_PASSWORD = _MAIL.get("user", ""), _MAIL.get("password", "")
EMAIL_USE_TLS, EMAIL_USE_SSL = _MAIL.get("scheme") == "smtp+tls", _MAIL.get("scheme") == "smtp+ssl"
DEFAULT_FROM_EMAIL = read("ASKCOURSE_EMAIL_FROM", notification_settings.sender, "")
if EMAIL_HOST and not (DEFAULT_FROM_EMAIL and ASKCOURSE_URL):
    raise ImproperlyConfigured("ASKCOURSE_EMAIL_URL needs ASKCOURSE_EMAIL_FROM, and ASKCOURSE_URL for its links.")
if ASKCOURSE_WEBHOOK_URL and not (ASKCOURSE_WEBHOOK_SECRET and ASKCOURSE_URL):
    raise ImproperlyConfigured("ASKCOURSE_WEBHOOK_URL needs ASKCOURSE_WEBHOOK_SECRET, and ASKCOURSE_URL for its links.")

env.prepare_home(ASKCOURSE_HOME)
DEBUG = False

_HOSTS: list[str] = read("ASKCOURSE_HOSTS", env.items, [])
ALLOWED_HOSTS = ["localhost", "127.0.0.1", "[::1]", *_HOSTS]
if ASKCOURSE_URL:
    ALLOWED_HOSTS.append(urlsplit(ASKCOURSE_URL).hostname or "")
    CSRF_TRUSTED_ORIGINS = [ASKCOURSE_URL]
if ASKCOURSE_TRUST_PROXY:
    SECURE_PROXY_SSL_HEADER = ("HTTP_X_FORWARDED_PROTO", "https")
    SECURE_SSL_REDIRECT = SECURE_HSTS_INCLUDE_SUBDOMAINS = True
    SECURE_REDIRECT_EXEMPT = [r"^(healthz|metrics)/?$"]  # probes go to each node, past the proxy
    SECURE_HSTS_SECONDS = 365 * 24 * 3600
    SILENCED_SYSTEM_CHECKS = ["security.W021"]  # browsers' preload lists are for whole domains, and their owners
SESSION_COOKIE_SECURE = CSRF_COOKIE_SECURE = ASKCOURSE_TRUST_PROXY or ASKCOURSE_URL.startswith("https:")
SESSION_COOKIE_NAME, CSRF_COOKIE_NAME = "askcourse_session", "askcourse_csrf"
CSRF_FAILURE_VIEW = "courses.admin.pages.access.refusals.stale_form"

_SQLITE: dict[str, Any] = {
    "ENGINE": "django.db.backends.sqlite3",
    "NAME": ASKCOURSE_HOME / "askcourse.sqlite3",
    # A deferred transaction that meets another writer fails at once; an immediate one waits its turn.
    "OPTIONS": {
        "transaction_mode": "IMMEDIATE",
        "timeout": 30,
        "init_command": "PRAGMA journal_mode=WAL; PRAGMA synchronous=NORMAL; PRAGMA secure_delete=ON",
    },
}
DATABASES: dict[str, dict[str, Any]] = {
    "default": read("DATABASE_URL", env.postgresql, _SQLITE) | {"CONN_MAX_AGE": 600, "CONN_HEALTH_CHECKS": True}
}
SECRET_KEY = read("ASKCOURSE_SECRET_KEY", env.secret, "") or stored_secret(ASKCOURSE_HOME, DATABASES["default"])
DEFAULT_AUTO_FIELD = "django.db.models.BigAutoField"

INSTALLED_APPS = [
    "api",
    "courses",
    "django.contrib.admin.apps.SimpleAdminConfig",  # api.urls loads the admin, so that commands start faster
    "django.contrib.auth",
    "django.contrib.contenttypes",
    "django.contrib.sessions",
    "django.contrib.messages",
    "django.contrib.staticfiles",
    "django_q",
    "drf_spectacular_sidecar",
]
MIDDLEWARE = [
    "django.middleware.security.SecurityMiddleware",
    "whitenoise.middleware.WhiteNoiseMiddleware",
    "api.middleware.proxy.ForwardedAddress",
    "api.middleware.requests.RecordRequests",
    "api.middleware.bodies.WholeBodies",
    "corsheaders.middleware.CorsMiddleware",
    "api.middleware.overload.ShedQuestions",
    "django.contrib.sessions.middleware.SessionMiddleware",
    "django.middleware.common.CommonMiddleware",
    "django.middleware.csrf.CsrfViewMiddleware",
    "django.contrib.auth.middleware.AuthenticationMiddleware",
    "django.contrib.messages.middleware.MessageMiddleware",
    "django.middleware.clickjacking.XFrameOptionsMiddleware",
]
ROOT_URLCONF = "api.urls"
WSGI_APPLICATION = "api.wsgi.application"
TEMPLATES = [
    {
        "BACKEND": "django.template.backends.django.DjangoTemplates",
        "DIRS": [Path(templates.__file__).parent],
        "APP_DIRS": True,
        "OPTIONS": {
            "context_processors": [
                "django.template.context_processors.request",
                "django.contrib.auth.context_processors.auth",
                "django.contrib.messages.context_processors.messages",
            ]
        },
    }
]
AUTH_PASSWORD_VALIDATORS = [
    {"NAME": f"django.contrib.auth.password_validation.{name}Validator"}
    for name in ("UserAttributeSimilarity", "MinimumLength", "CommonPassword", "NumericPassword")
]

TIME_ZONE = read("ASKCOURSE_TIME_ZONE", env.time_zone, "UTC")
USE_TZ = True
LOCALE_PATHS = [ASKCOURSE_HOME / "locale"]

STATIC_URL = "/static/"
WHITENOISE_USE_FINDERS = True  # served straight from the packages, so there is no collectstatic step
MEDIA_ROOT = ASKCOURSE_HOME / "uploads"
STORAGES = {
    "default": read("ASKCOURSE_UPLOADS", env.uploads, {"BACKEND": "django.core.files.storage.FileSystemStorage"}),
    "staticfiles": {"BACKEND": "django.contrib.staticfiles.storage.StaticFilesStorage"},
}
DATA_UPLOAD_MAX_NUMBER_FILES = 1_000

REST_FRAMEWORK = {
    "DEFAULT_AUTHENTICATION_CLASSES": ["api.v1.authentication.KeyAuthentication"],
    "DEFAULT_PERMISSION_CLASSES": ["api.v1.authentication.HasKey"],
    "DEFAULT_PARSER_CLASSES": ["api.v1.parsers.BoundedJSONParser"],
    "DEFAULT_RENDERER_CLASSES": ["rest_framework.renderers.JSONRenderer"],
    "EXCEPTION_HANDLER": "api.v1.problems.handle_exception",
    "DEFAULT_SCHEMA_CLASS": "api.v1.schema.RouteSchema",
    "URL_FORMAT_OVERRIDE": None,
}
SPECTACULAR_SETTINGS = {
    "TITLE": "askcourse",
    "VERSION": "1",
    "OAS_VERSION": "3.1.0",
    "SORT_OPERATIONS": False,
    "POSTPROCESSING_HOOKS": [],
}
CORS_ALLOWED_ORIGINS: list[str] = read("ASKCOURSE_CORS_ORIGINS", env.origins, [])
CORS_URLS_REGEX = r"^/api/v1/"
CORS_ALLOW_HEADERS = ["authorization", "content-type", "x-request-id"]
CORS_EXPOSE_HEADERS = ["Retry-After", "X-Request-ID"]

_BUILD_SECONDS = read("ASKCOURSE_MAX_BUILD_SECONDS", count, 6 * 3600)
# A task is only a nudge: the state of the work is in our own tables, from which lost tasks are queued again.
Q_CLUSTER = {
    "name": "askcourse",
    "label": "Background tasks",
    "orm": "default",
    "broker_class": "courses.worker.broker.WatchfulBroker",
    "workers": read("ASKCOURSE_WORKERS", count, 1),
    "queue_limit": 1,
    "timeout": _BUILD_SECONDS,
    "retry": 4 * _BUILD_SECONDS,
    "max_attempts": 1,
    "ack_failures": True,
    "catch_up": False,
    "log_level": "WARNING",
}

_LOG_LEVEL = read("ASKCOURSE_LOG_LEVEL", env.one_of("DEBUG", "INFO", "WARNING", "ERROR"), "INFO")
_LOG_FORMAT = read("ASKCOURSE_LOG_FORMAT", env.one_of("text", "json"), "text")
LOGGING = {
    "version": 1,
    "disable_existing_loggers": False,
    "formatters": {
        "ours": {
            "()": "api.server.logs.Formatter",
            "as_json": _LOG_FORMAT == "json",
            "debugging": _LOG_LEVEL == "DEBUG",
        }
    },
    "filters": {"tracebacks": {"()": "api.server.logs.OnlyTracebacks"}},
    "handlers": {"stderr": {"class": "logging.StreamHandler", "formatter": "ours"}},
    "root": {"handlers": ["stderr"], "level": "WARNING"},
    "loggers": {
        **{package: {"level": _LOG_LEVEL} for package in ("api", "courses", "plugins", "ragcore")},
        "django": {"handlers": [], "level": "ERROR"},
        "django.request": {"filters": ["tracebacks"]},
        "django.security.DisallowedHost": {"level": "CRITICAL"},  # api.v1.problems.bad_request says it better
        # Left alone, gunicorn would write in a format of its own, with addresses in full.
        "gunicorn.error": {"handlers": ["stderr"], "propagate": False},
    },
}
