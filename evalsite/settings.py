"""One settings file for a laptop and for production. docs/operators.md lists the variables."""

from datetime import timedelta
from typing import Any
from urllib.parse import urlsplit

import environ

from evalsite.datafolder import IN_CHECKOUT, PACKAGE, data_folder, remembered
from evalsite.variables import HOST, choice, names, switch, time_zone, variable

DATA_DIR = data_folder()
MEDIA_ROOT = DATA_DIR / "files"
PRETRAINED_MODEL = variable("TITLELAB_PRETRAINED_MODEL") or None
PRETRAINED_HEADLINE_MODEL = variable("TITLELAB_PRETRAINED_HEADLINE_MODEL") or None
FETCH_IMAGES = switch("TITLELAB_FETCH_IMAGES")
FETCH_ALLOWED_HOSTS = names("TITLELAB_FETCH_ALLOWED_HOSTS")

# There is no fallback key. The file commands need none, and Django refuses to sign anything with an empty one.
SECRET_KEY = variable("TITLELAB_SECRET_KEY", pattern=".{50,}", expected="50 characters or more") or remembered(
    "secret_key"
)
DEBUG = False

BASE_URL = variable(
    "TITLELAB_BASE_URL",
    default=remembered("address") or "http://127.0.0.1:8000",
    pattern=rf"https?://{HOST}/?",
    expected="an address without a path, such as https://titles.example.com",
).lower().rstrip("/")  # fmt: skip
ALLOWED_HOSTS = ["127.0.0.1", "localhost", "[::1]", urlsplit(BASE_URL).hostname or "", *names("TITLELAB_ALLOWED_HOSTS")]
CSRF_TRUSTED_ORIGINS = [BASE_URL]
if BASE_URL.startswith("https://"):  # a proxy or a tunnel ends TLS, and says so in a header
    SECURE_PROXY_SSL_HEADER = ("HTTP_X_FORWARDED_PROTO", "https")
    SECURE_SSL_REDIRECT = SESSION_COOKIE_SECURE = CSRF_COOKIE_SECURE = True
    SECURE_SSL_HOST = urlsplit(BASE_URL).netloc
    SECURE_REDIRECT_EXEMPT = ["^healthz$"]
    SECURE_HSTS_SECONDS = 365 * 24 * 3600
    SECURE_HSTS_INCLUDE_SUBDOMAINS = SECURE_HSTS_PRELOAD = True

if bucket := variable("TITLELAB_S3_BUCKET"):  # boto3 reads the AWS_* variables for the rest
    STORAGES = {
        "default": {
            "BACKEND": "storages.backends.s3.S3Storage",
            "OPTIONS": {"bucket_name": bucket, "max_memory_size": 2**24},
        },
        "staticfiles": {"BACKEND": "django.contrib.staticfiles.storage.StaticFilesStorage"},
    }

mail_url = variable(
    "TITLELAB_EMAIL_URL", pattern=r"smtp(\+tls|\+ssl)?://.+", expected="like smtp+tls://USER:PASSWORD@HOST:587"
)
SENDS_EMAIL = bool(mail_url)
if SENDS_EMAIL:
    vars().update(environ.Env.email_url_config(mail_url))
EMAIL_TIMEOUT = 15
DEFAULT_FROM_EMAIL = variable("TITLELAB_EMAIL_FROM", default=f"titlelab@{urlsplit(BASE_URL).hostname}")

database_url = variable(
    "DATABASE_URL", pattern="(postgres(ql)?|sqlite)://.+", expected="like postgres://USER:PASSWORD@HOST/NAME"
)
database: dict[str, Any] = environ.Env.db_url_config(database_url) if database_url else {
    "ENGINE": "django.db.backends.sqlite3",
    "NAME": str(DATA_DIR / "titlelab.sqlite3"),
}  # fmt: skip
if "sqlite" in database["ENGINE"]:
    # IMMEDIATE makes writers queue for the lock; the default mode fails when a reader turns writer.
    database["OPTIONS"] = {"transaction_mode": "IMMEDIATE", "timeout": 30, "init_command": "PRAGMA journal_mode=WAL"}
    database["CONN_MAX_AGE"] = None
else:
    from evalsite.postgres import Connection

    pool = {"min_size": 1, "max_size": 10, "timeout": 10, "connection_class": Connection}
    database.setdefault("OPTIONS", {})["pool"] = pool
    database["CONN_HEALTH_CHECKS"] = True  # after a restart of PostgreSQL, the pool's connections are dead
DATABASES = {"default": database}
DEFAULT_AUTO_FIELD = "django.db.models.BigAutoField"

CELERY_BROKER_URL = variable(
    "TITLELAB_BROKER_URL",
    default=f"sqla+sqlite:///{DATA_DIR / 'broker.sqlite3'}",
    pattern="rediss?://.+",
    expected="like redis://HOST:6379/0",
)
CELERY_BROKER_CONNECTION_MAX_RETRIES = None
CELERY_BROKER_TRANSPORT_OPTIONS = {} if CELERY_BROKER_URL.startswith("sqla") else {"socket_connect_timeout": 2}
CELERY_TASK_IGNORE_RESULT = True
CELERY_TASK_PUBLISH_RETRY = False  # the sweeper sends a lost wake-up again
CELERY_WORKER_PREFETCH_MULTIPLIER = 1
CELERY_WORKER_ENABLE_REMOTE_CONTROL = False
CELERY_WORKER_CANCEL_LONG_RUNNING_TASKS_ON_CONNECTION_LOSS = True  # no task is acknowledged late; this ends a warning
CELERY_WORKER_HIJACK_ROOT_LOGGER = False
CELERY_WORKER_REDIRECT_STDOUTS = False

INSTALLED_APPS = [
    "annotations",
    "django.contrib.auth",
    "django.contrib.contenttypes",
    "django.contrib.humanize",
    "django.contrib.messages",
    "django.contrib.sessions",
    "django.contrib.staticfiles",
    "django.forms",
    "axes",
    "django_htmx",
    "drf_spectacular",
    "drf_spectacular_sidecar",
]
MIDDLEWARE = [
    "django.middleware.security.SecurityMiddleware",
    "whitenoise.middleware.WhiteNoiseMiddleware",
    "csp.middleware.CSPMiddleware",
    "django.contrib.sessions.middleware.SessionMiddleware",
    "django.middleware.common.CommonMiddleware",
    "django.middleware.csrf.CsrfViewMiddleware",
    "django.contrib.auth.middleware.AuthenticationMiddleware",
    "django.contrib.messages.middleware.MessageMiddleware",
    "django.middleware.clickjacking.XFrameOptionsMiddleware",
    "annotations.accounts.access.AccessMiddleware",
    "annotations.refusals.RefusalMiddleware",
    "axes.middleware.AxesMiddleware",
]
ROOT_URLCONF = "evalsite.urls"
TEMPLATES = [
    {
        "BACKEND": "django.template.backends.django.DjangoTemplates",
        "DIRS": [(PACKAGE.parent if IN_CHECKOUT else PACKAGE) / "templates"],
        "APP_DIRS": True,
        "OPTIONS": {
            "context_processors": [
                "django.template.context_processors.request",
                "django.contrib.auth.context_processors.auth",
                "django.contrib.messages.context_processors.messages",
            ],
            "builtins": ["django.templatetags.static", "django.contrib.humanize.templatetags.humanize"],
        },
    }
]
FORM_RENDERER = "django.forms.renderers.TemplatesSetting"
STATIC_URL = "/static/"
WHITENOISE_USE_FINDERS = True
TIME_ZONE = time_zone("TITLELAB_TIME_ZONE")
USE_I18N = False

AUTH_USER_MODEL = "annotations.User"
AUTHENTICATION_BACKENDS = [
    "axes.backends.AxesStandaloneBackend",
    "django.contrib.auth.backends.ModelBackend",
]
AUTH_PASSWORD_VALIDATORS = [
    {"NAME": "django.contrib.auth.password_validation.MinimumLengthValidator", "OPTIONS": {"min_length": 10}},
    {"NAME": "django.contrib.auth.password_validation.CommonPasswordValidator"},
]
LOGIN_URL = LOGOUT_REDIRECT_URL = "accounts:sign_in"
LOGIN_REDIRECT_URL = "welcome:home"
SESSION_COOKIE_NAME = "titlelab_session"  # cookies ignore ports, and a laptop may run other Django sites
CSRF_COOKIE_NAME = "titlelab_csrf"
SESSION_COOKIE_AGE = 30 * 24 * 3600
AXES_FAILURE_LIMIT = 10
AXES_COOLOFF_TIME = timedelta(minutes=15)
AXES_LOCKOUT_PARAMETERS = [["username", "ip_address"]]
AXES_USERNAME_CALLABLE = "annotations.accounts.people.attempted_username"
AXES_LOCKOUT_TEMPLATE = "accounts/locked.html"
AXES_RESET_ON_SUCCESS = True

CONTENT_SECURITY_POLICY = {
    "DIRECTIVES": {
        "default-src": ["'self'"],
        "img-src": ["'self'", "data:"],
        "base-uri": ["'none'"],
        "object-src": ["'none'"],
        "form-action": ["'self'"],
        "frame-ancestors": ["'none'"],
    }
}

REST_FRAMEWORK = {
    "DEFAULT_AUTHENTICATION_CLASSES": [
        "annotations.accounts.tokens.TokenAuthentication",
        "rest_framework.authentication.SessionAuthentication",
    ],
    "DEFAULT_PERMISSION_CLASSES": ["annotations.accounts.access.HasRole"],
    "DEFAULT_RENDERER_CLASSES": ["rest_framework.renderers.JSONRenderer"],
    "DEFAULT_CONTENT_NEGOTIATION_CLASS": "annotations.downloads.AnyAccept",
    "DEFAULT_PAGINATION_CLASS": "annotations.paging.ApiPagination",
    "DEFAULT_SCHEMA_CLASS": "drf_spectacular.openapi.AutoSchema",
    "EXCEPTION_HANDLER": "annotations.refusals.handle_api_error",
    "URL_FORMAT_OVERRIDE": None,
}
SPECTACULAR_SETTINGS = {
    "TITLE": "titlelab",
    "DESCRIPTION": "Send `Authorization: Bearer TOKEN`. Create a token on your account page.",
    "VERSION": "1",
    "COMPONENT_SPLIT_REQUEST": True,
    "POSTPROCESSING_HOOKS": [],  # keeps choices inline; several models have a `state`
    "SERVE_INCLUDE_SCHEMA": False,
    "SERVE_PERMISSIONS": ["annotations.accounts.access.HasRole"],
    "SWAGGER_UI_DIST": "SIDECAR",
    "SWAGGER_UI_FAVICON_HREF": "SIDECAR",
}

LOGGING = {
    "version": 1,
    "disable_existing_loggers": False,
    "formatters": {
        "text": {"format": "%(asctime)s %(levelname)s %(name)s: %(message)s"},
        "json": {"()": "evalsite.logs.JsonFormatter"},
    },
    "handlers": {
        "stderr": {"class": "logging.StreamHandler", "formatter": choice("TITLELAB_LOG_FORMAT", "text", "json")}
    },
    "root": {
        "handlers": ["stderr"],
        "level": choice("TITLELAB_LOG_LEVEL", "warning", "error", "info", "debug").upper(),
    },
    "loggers": {"django.request": {"level": "ERROR"}, "waitress.queue": {"level": "ERROR"}},
}
