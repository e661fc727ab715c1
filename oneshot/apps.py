from django.apps import AppConfig


class OneshotConfig(AppConfig):
    name = "oneshot"
    verbose_name = "One-shot evaluation"

    def ready(self) -> None:
        import oneshot.deletion  # noqa: F401 (it listens for deleted projects)
