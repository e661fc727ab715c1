from django.apps import AppConfig


class TrackingConfig(AppConfig):
    name = "tracking"

    def ready(self) -> None:
        import tracking.alerts.models
        import tracking.deletion  # noqa: F401 (it listens for deleted projects)
