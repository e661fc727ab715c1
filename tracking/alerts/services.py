"""Creating, changing and deleting alert rules."""

import base64
import secrets
from typing import Any

from django.utils import timezone
from rest_framework.exceptions import ValidationError

from evalsvc.core.data.db import lock, writing
from evalsvc.core.metrics.selectors import check_known
from evalsvc.core.work.leases import FINISHED
from tracking.alerts.conditions import unwatched
from tracking.alerts.messages import drop_pending, hurry_pending
from tracking.alerts.models import AlertRule, EventType
from tracking.models import Track

MAX_RULES = 50
NOT_FIRING: dict[str, Any] = {"firing_since": None, "message": "", "memory": {}}
# Changing one of these asks another question, so the answer to the old one is dropped.
CONDITION_FIELDS = {"kind", "metric", "threshold", "minutes", "active"}


def create_rule(track: Track, **fields: Any) -> AlertRule:
    check_known("metric", [fields.get("metric")], track.catalogue)
    if track.alert_rules.count() >= MAX_RULES:
        raise ValidationError(f"A track may have at most {MAX_RULES} alert rules.")
    secret = "whsec_" + base64.b64encode(secrets.token_bytes(32)).decode()
    with writing():
        return AlertRule.objects.create(track=track, secret=secret, due_at=timezone.now(), **fields)


def update_rule(rule: AlertRule, **fields: Any) -> None:
    check_known("metric", [fields.get("metric")], rule.track.catalogue)
    stored = AlertRule.objects.filter(pk=rule.pk)
    with writing():
        if not lock(stored):
            return
        rule = stored.get()
        changed = {name for name, value in fields.items() if getattr(rule, name) != value}
        stored.update(**fields)
        if changed & CONDITION_FIELDS:
            stored.update(**FINISHED | NOT_FIRING | {"due_at": timezone.now(), "checked_at": None})
            if rule.firing_since:
                _note_dropped_alert(rule, f"The rule was {'turned off' if 'active' in changed else 'changed'}.")
        if "url" in changed and fields["url"]:
            reopen_address(rule)
        elif "url" in changed:
            stored.update(url_gone_at=None, send_after=None)
            drop_pending(rule, "Not sent, because the rule's address was removed.")


def reopen_address(rule: AlertRule) -> None:
    """The address is new or has just passed a test, so what it answered before no longer holds."""
    AlertRule.objects.filter(pk=rule.pk).update(url_gone_at=None, send_after=None)
    hurry_pending(rule)


def delete_rule(rule: AlertRule) -> None:
    with writing():
        rule.delete()


def _note_dropped_alert(rule: AlertRule, reason: str) -> None:
    """No message is sent, since a member did this."""
    sentence = unwatched(reason).sentence
    rule.events.create(rule_name=rule.name, type=EventType.RESOLVED, recovered=False, message=sentence)
