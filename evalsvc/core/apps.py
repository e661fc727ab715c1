from django.apps import AppConfig


class CoreConfig(AppConfig):
    name = "evalsvc.core"
    verbose_name = "Users and keys"

    def ready(self) -> None:
        from evalsvc.core.data import search  # noqa: F401 (registers its lookup)
