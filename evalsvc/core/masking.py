"""Gives each project its own placeholders for personal data."""

from collections.abc import Collection, Mapping
from typing import TYPE_CHECKING, Protocol

from django.db.models import Q
from django.utils.crypto import salted_hmac
from rest_framework import serializers

from evalsvc.core.data.metadata import holds
from evalsvc.core.models import Project
from evalsvc.scoring.masking import KINDS

if TYPE_CHECKING:
    from evalsvc.scoring.masking.masker import Masker


class Owner(Protocol):
    """A job or a track."""

    @property
    def project(self) -> Project: ...

    @property
    def mask(self) -> Collection[str]: ...


def masker_of(project: Project, kinds: Collection[str]) -> "Masker":
    # Here, so that a process which masks nothing never loads the numbering plans.
    from evalsvc.scoring.masking.masker import Masker

    return Masker(salted_hmac("evalsvc.masking", project.uid.bytes, algorithm="sha256").digest(), kinds)


def masked(owner: Owner, text: str, label: str = "") -> str:
    return masker_of(owner.project, owner.mask).text(text, label) if owner.mask else text


def masked_filters(owner: Owner, wanted: Mapping[str, str]) -> dict[str, str]:
    """So that a filter by somebody's address finds its placeholder."""
    return {masked(owner, key): masked(owner, value, key) for key, value in wanted.items()}


def stored_forms(project: Project, key: str, value: str) -> set[str]:
    """What a value may have been stored as. Each job has its own `mask`, and a track's may have changed since."""
    return {value, *(masker_of(project, kinds).text(value, key) for kinds in [KINDS, *([kind] for kind in KINDS)])}


def holds_any(key: str, forms: Collection[str], field: str = "metadata") -> Q:
    return Q(*(holds(key, form, field) for form in forms), _connector=Q.OR)


def checked_kinds(names: Collection[str]) -> list[str]:
    """Each once, in the usual order."""
    for name in names:
        if name not in KINDS:
            raise serializers.ValidationError(f"{name!r:.60} cannot be masked; choose from {', '.join(KINDS)}.")
    return [kind for kind in KINDS if kind in names]
