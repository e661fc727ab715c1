"""Migrates the database, and says how far it has come: with many queries stored, that takes minutes."""

import threading
import time
from typing import Any

from django.core.management.commands import migrate
from django.db import connection
from django.db.migrations.executor import MigrationExecutor

from evalsvc.cli.terminal import note

QUIET_SECONDS = 10


class Migrate(migrate.Command):
    """A new database, and one with little in it, is done before anything is said."""

    step = ""
    steps_begun = 0

    def migration_progress_callback(self, action: str, migration: Any = None, fake: bool = False) -> None:
        if action == "apply_start":
            self.steps_begun += 1
            self.step = str(migration)

    def handle(self, *args: Any, **options: Any) -> None:
        executor = MigrationExecutor(connection)
        steps = len(executor.migration_plan(executor.loader.graph.leaf_nodes()))
        if not steps:
            return  # Django would still build every model's history, which takes longer than a short command.
        done, began = threading.Event(), time.monotonic()

        def report() -> None:
            while not done.wait(QUIET_SECONDS):
                progress = f"step {self.steps_begun} of {steps} ({self.step}), {time.monotonic() - began:.0f} s so far"
                note(f"Upgrading the database: {progress}. If stopped, it carries on from this step.")

        threading.Thread(target=report, name="upgrade", daemon=True).start()
        try:
            super().handle(*args, **options)
        finally:
            done.set()
