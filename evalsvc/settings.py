"""Django's settings. Everything an operator may change comes from `environment.py`."""

from datetime import timedelta
from importlib.metadata import version
from pathlib import Path
from urllib.parse import urlsplit

import django_stubs_ext

from evalsvc.environment import read_environment

django_stubs_ext.monkeypatch()
env = read_environment()
PACKAGE_DIR = Path(__file__).parent

# evalsvc

DATA_DIR = env.prepare_data_dir()
PUBLIC_URL = env.public_url
JUDGE = env.judge()
OTHER_JUDGES = env.other_judges()
LEASE_SECONDS = env.lease_seconds
TRACE_GRACE_SECONDS = env.trace_grace_seconds
TRACE_QUIET_SECONDS = env.trace_quiet_seconds
MAX_UNFINISHED_JOBS = env.max_unfinished_jobs
MAX_WAITING_TRACES = env.max_waiting_traces
HAS_BROKER = env.broker_url is not None
METRICS_TOKEN = env.metrics_token
WEBHOOK_ALLOW_PRIVATE = env.webhook_allow_private
TRUSTED_PROXY = env.trusted_proxy

# What the sweeper looks after, named in strings because the apps depend on the core and not the other way round.
BACKLOGS = [
    "oneshot.work.backlog",
    "oneshot.work.quick_backlog",
    "tracking.work.backlog",
    "evalsvc.core.topics.work.backlog",
]
TOPIC_SOURCES = {"job": "oneshot.topics.JobSource", "track": "tracking.topics.TrackSource"}
# The web tier does these too, so that alerts still go out when every worker is down.
WATCH_CHORES = ["tracking.alerts.checking.check_alerts", "tracking.alerts.delivery.deliver_due"]
CHORES = [
    *WATCH_CHORES,
    "tracking.alerts.delivery.trim_log",
    "oneshot.rescue.rescue_jobs",
    "oneshot.deletion.purge_deleted_jobs",
    "tracking.deletion.purge_deleted_tracks",
    "tracking.deletion.apply_retention",
    "tracking.deletion.drop_old_spans",
    "tracking.erasure.sweeping.sweep_all",
    "tracking.feedback.services.drop_expired_feedback",
    "evalsvc.core.projects.deletion.purge_deleted_projects",
    "evalsvc.core.web.repeats.forget_old_submissions",
    "evalsvc.core.files.disk.tidy",
]

# Web

SECRET_KEY = env.secret_key or env.stored_secret_key()
ALLOWED_HOSTS = ["localhost", "127.0.0.1", "[::1]", *env.allowed_hosts.replace(",", " ").split()]
if PUBLIC_URL:
    public = urlsplit(PUBLIC_URL)
    ALLOWED_HOSTS.append(public.hostname or "")
    CSRF_TRUSTED_ORIGINS = [f"{public.scheme}://{public.netloc}"]

BEHIND_TLS = bool(PUBLIC_URL and PUBLIC_URL.startswith("https://"))
if BEHIND_TLS:
    SESSION_COOKIE_SECURE = CSRF_COOKIE_SECURE = SECURE_SSL_REDIRECT = True
    SECURE_HSTS_SECONDS = 30 * 24 * 3600
    SECURE_HSTS_INCLUDE_SUBDOMAINS = SECURE_HSTS_PRELOAD = True
    # Only people are redirected. An exporter takes a redirect for success, and its spans would be lost.
    SECURE_REDIRECT_EXEMPT = [r"^(api/)?v1/", r"^files/", r"^(healthz|readyz|metrics)$"]

INSTALLED_APPS = [
    "django.contrib.admin",
    "django.contrib.auth",
    "django.contrib.contenttypes",
    "django.contrib.messages",
    "django.contrib.sessions",
    "django.contrib.staticfiles",
    "django.forms",
    "axes",
    "django_htmx",
    "rest_framework",
    "drf_spectacular",
    "drf_spectacular_sidecar",
    "evalsvc.core",
    "oneshot",
    "tracking",
    "dashboard",
]
MIDDLEWARE = [
    "django.middleware.security.SecurityMiddleware",
    "whitenoise.middleware.WhiteNoiseMiddleware",
    "evalsvc.core.files.disk.BallastMiddleware",
    "evalsvc.core.web.repeats.RepeatedFormMiddleware",
    "django.contrib.sessions.middleware.SessionMiddleware",
    "evalsvc.core.web.hosts.HostCheckMiddleware",
    "django.middleware.csrf.CsrfViewMiddleware",
    "django.contrib.auth.middleware.AuthenticationMiddleware",
    "django.contrib.messages.middleware.MessageMiddleware",
    "django.middleware.clickjacking.XFrameOptionsMiddleware",
    "csp.middleware.CSPMiddleware",
    "axes.middleware.AxesMiddleware",
]
ROOT_URLCONF = "evalsvc.urls"
TEMPLATES = [
    {
        "BACKEND": "django.template.backends.django.DjangoTemplates",
        # The first is where a wheel puts them, and the second where a checkout has them.
        "DIRS": [PACKAGE_DIR / "templates", PACKAGE_DIR.parent / "templates"],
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
FORM_RENDERER = "django.forms.renderers.TemplatesSetting"
FILE_UPLOAD_HANDLERS = ["evalsvc.core.files.uploads.DiskUploadHandler"]
TIME_ZONE = "UTC"
USE_I18N = False
CONTENT_SECURITY_POLICY = {
    "DIRECTIVES": {
        "default-src": ["'self'"],
        "base-uri": ["'none'"],
        "form-action": ["'self'"],
        "frame-ancestors": ["'none'"],
    }
}
CSRF_FAILURE_VIEW = "evalsvc.core.web.stale_forms.refuse"

# Static files are served from where they are installed, so there is no collectstatic step.
STATIC_URL = "/static/"
WHITENOISE_USE_FINDERS = True

# Signing in

AUTH_USER_MODEL = "core.User"
AUTHENTICATION_BACKENDS = ["axes.backends.AxesStandaloneBackend", "django.contrib.auth.backends.ModelBackend"]
AUTH_PASSWORD_VALIDATORS = [
    {"NAME": f"django.contrib.auth.password_validation.{name}Validator"}
    for name in ("MinimumLength", "CommonPassword", "UserAttributeSimilarity")
]
LOGIN_URL = LOGOUT_REDIRECT_URL = "login"
LOGIN_REDIRECT_URL = "home"
AXES_FAILURE_LIMIT = 5
AXES_COOLOFF_TIME = timedelta(minutes=15)
# Both together, so that a stranger's guesses do not lock a user out everywhere.
AXES_LOCKOUT_PARAMETERS = [["username", "ip_address"]]
AXES_LOCKOUT_CALLABLE = "evalsvc.core.web.error_views.locked_out"
AXES_RESET_ON_SUCCESS = AXES_DISABLE_ACCESS_LOG = True
AXES_RESET_COOL_OFF_ON_FAILURE_DURING_LOCKOUT = AXES_ENABLE_ADMIN = False

# The API

REST_FRAMEWORK = {
    "DEFAULT_AUTHENTICATION_CLASSES": ["evalsvc.core.api.auth.KeyAuthentication"],
    "DEFAULT_PERMISSION_CLASSES": ["evalsvc.core.api.auth.MayRead", "evalsvc.core.api.auth.MayWrite"],
    "DEFAULT_PARSER_CLASSES": ["evalsvc.core.api.requests.SmallJsonParser"],
    "DEFAULT_RENDERER_CLASSES": ["rest_framework.renderers.JSONRenderer"],
    "DEFAULT_CONTENT_NEGOTIATION_CLASS": "evalsvc.core.api.requests.IgnoreAccept",
    "DEFAULT_METADATA_CLASS": None,
    "DEFAULT_SCHEMA_CLASS": "evalsvc.core.api.schema.AutoSchema",
    "EXCEPTION_HANDLER": "evalsvc.core.api.error_replies.handle_exception",
}
SPECTACULAR_SETTINGS = {
    "TITLE": "evalsvc",
    "DESCRIPTION": (
        "Scores the answers of RAG systems, from datasets and from traces. Every route also answers without its "
        "leading `/api`. Later releases may add keys to any reply, and values to any enum but `JobStatus`."
    ),
    "VERSION": version("evalsvc"),
    "SCHEMA_PATH_PREFIX": "/api/v1/eval",
    "PREPROCESSING_HOOKS": ["evalsvc.core.api.schema.drop_aliases"],
    "POSTPROCESSING_HOOKS": [
        "drf_spectacular.hooks.postprocess_schema_enums",
        "evalsvc.core.api.schema_errors.add_error_replies",
        "evalsvc.core.api.schema.add_examples",
    ],
    "ENUM_GENERATE_CHOICE_DESCRIPTION": False,
    "ENUM_NAME_OVERRIDES": {
        "AlertEventType": "tracking.alerts.models.EventType.values",
        "AlertFormat": "tracking.alerts.models.AlertFormat.values",
        "AlertKind": "tracking.alerts.models.AlertKind.values",
        "Diagnosis": "evalsvc.core.api.serializers.DIAGNOSES",
        "QueryStatus": "tracking.models.QueryStatus.values",
        "TraceState": "tracking.models.TraceState.values",
        "Outcome": "oneshot.comparisons.serializers.OUTCOMES",
        "Verdict": "oneshot.comparisons.serializers.VERDICTS",
        "MetricKind": "evalsvc.core.metrics.serializers.KINDS",
        "DatasetFormat": "oneshot.serializers.UPLOAD_FORMATS",
        "JobStatus": "oneshot.models.JobStatus.values",
        "DeliveryStatus": "tracking.alerts.models.DeliveryStatus.values",
    },
    "COMPONENT_SPLIT_REQUEST": True,
    "SERVE_INCLUDE_SCHEMA": False,
    "SERVE_AUTHENTICATION": [],
    "SWAGGER_UI_DIST": "SIDECAR",
    "SWAGGER_UI_FAVICON_HREF": "SIDECAR",
    # Swagger UI would otherwise send the schema's address to a public validator.
    "SWAGGER_UI_SETTINGS": {"deepLinking": True, "validatorUrl": None},
}

# Data

DATABASES = {"default": env.database()}
DEFAULT_AUTO_FIELD = "django.db.models.BigAutoField"
STORAGES = {
    "default": env.storage(),
    "staticfiles": {"BACKEND": "django.contrib.staticfiles.storage.StaticFilesStorage"},
}

# Celery. A message only wakes a worker, and leases recover lost work, so nothing is retried or remembered here.

CELERY_BROKER_URL = env.broker_url or "memory://localhost/"
CELERY_BROKER_TRANSPORT_OPTIONS = (
    {"max_retries": 0, "socket_timeout": 1, "socket_connect_timeout": 1, "visibility_timeout": LEASE_SECONDS}
    if HAS_BROKER
    else {"polling_interval": 0.05}
)
CELERY_BROKER_CONNECTION_MAX_RETRIES = None
CELERY_BROKER_CONNECTION_RETRY_ON_STARTUP = True
CELERY_WORKER_CANCEL_LONG_RUNNING_TASKS_ON_CONNECTION_LOSS = False
CELERY_TASK_IGNORE_RESULT = True
CELERY_TASK_PUBLISH_RETRY = False
CELERY_WORKER_ENABLE_REMOTE_CONTROL = False
CELERY_WORKER_PREFETCH_MULTIPLIER = 0

LOG_LEVEL = env.log_level or ("INFO" if HAS_BROKER else "WARNING")
LOGGING = {
    "version": 1,
    "disable_existing_loggers": False,
    "formatters": {
        "plain": {
            "class": "evalsvc.logs.DiscreetFormatter",
            "format": "{asctime} {levelname} {name} {message}",
            "style": "{",
        }
    },
    "handlers": {"stderr": {"class": "logging.StreamHandler", "formatter": "plain"}},
    "root": {"handlers": ["stderr"], "level": "WARNING"},
    "loggers": {
        # Only our own loggers follow the setting: at their lower levels, libraries write out whole requests.
        **{name: {"level": LOG_LEVEL} for name in ("evalsvc", "oneshot", "tracking", "dashboard")},
        # A client's mistake is reported to the client.
        "django.request": {"level": "ERROR"},
        "django.security.DisallowedHost": {"level": "CRITICAL"},
        "axes": {"level": "ERROR"},
        "psycopg.pool": {"level": "ERROR"},
        "waitress.queue": {"level": "ERROR"},
    },
}
