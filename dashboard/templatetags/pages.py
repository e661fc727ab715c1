"""Filters and tags for the pages' templates."""

import re
from collections.abc import Mapping
from datetime import datetime
from typing import Any

from django import template
from django.template import RequestContext
from django.utils.html import conditional_escape, format_html
from django.utils.safestring import mark_safe

from dashboard import wording
from dashboard.explanation import is_harmless_small_talk
from dashboard.markdown import as_html, as_text
from dashboard.pages.base import with_filters
from dashboard.verdict import Verdict, verdict_on_job
from evalsvc.core.files import disk
from evalsvc.core.files.storage import absolute_url
from evalsvc.core.models import ScoredSample
from evalsvc.pace import time_left
from tracking.models import TraceState

NOTHING = "\N{EN DASH}"
EXCERPT_CHARS = 160

register = template.Library()
register.filter(wording.label)
register.filter(time_left)
register.filter(verdict_on_job)
register.filter("markdown", as_html)
register.filter("without_markup", as_text)
register.filter("null_reason", lambda reason: wording.NULL_REASONS[reason])
register.filter("diagnosis", lambda name: wording.OUTCOMES[name])
register.filter("scope", lambda name: wording.SCOPES[name])
register.simple_tag(disk.problem, name="disk_problem")


@register.filter
def score(value: object) -> str:
    return f"{value:.2f}" if isinstance(value, float | int) else NOTHING


@register.filter
def chance(value: float) -> str:
    """A fitted chance is never a certainty, however it rounds."""
    return f"{min(max(value, 0.01), 0.99):.0%}"


@register.filter
def share(value: float) -> str:
    """Only none is 0%, and only all is 100%."""
    return "<1%" if 0 < value < 0.01 else ">99%" if 0.99 < value < 1 else f"{value:.0%}"


@register.filter
def signed(value: float | None) -> str:
    return NOTHING if value is None else f"{value:+z.3f}".replace("+0.000", "0.000").replace("-", "\N{MINUS SIGN}")


@register.filter
def number(value: float | None) -> str:
    return NOTHING if value is None else f"{value:,.0f}"


@register.filter
def duration(milliseconds: float | None) -> str:
    if milliseconds is None:
        return NOTHING
    return f"{milliseconds:.0f} ms" if milliseconds < 1000 else f"{milliseconds / 1000:,.1f} s"


@register.filter
def excerpt(text: str | None) -> str:
    text = (text or "").strip()
    return text if len(text) <= EXCERPT_CHARS else text[:EXCERPT_CHARS].rstrip() + "…"


@register.filter
def with_code(message: object) -> str:
    """Shows what one of our messages puts in backticks as code. It is escaped first, since it may quote a user."""
    return mark_safe(re.sub(r"`([^`\n]+)`", r"<code>\1</code>", conditional_escape(str(message))))


@register.filter
def moment(time: datetime) -> str:
    return format_html('<time datetime="{}">{}</time>', time.isoformat(), f"{time.day} {time:%b %Y, %H:%M} UTC")


@register.filter
def at(values: Mapping[str, Any], key: str) -> Any:
    return values.get(key)


@register.simple_tag
def badge(text: str, tone: str = "plain") -> str:
    return format_html('<span class="badge {}">{}</span>', tone, text)


@register.simple_tag
def diagnosis_badge(name: str) -> str:
    return badge(*wording.OUTCOMES[name][:2])


@register.simple_tag
def outcome_badge(sample: ScoredSample) -> str:
    return diagnosis_badge("small_talk" if is_harmless_small_talk(sample) else sample.diagnosis)


@register.simple_tag(takes_context=True)
def left_out_of(context: RequestContext, verdict: Verdict) -> list[str]:
    """What the share that is OK says nothing of. Waiting and failed traces are those of the whole track."""
    traces = context["health"].traces if "health" in context else {}
    counts = {
        "small talk": verdict.small_talk,
        "sampled out or over budget": verdict.unscored,
        "outside this time": context.get("outside_range"),
        "waiting": traces.get(TraceState.WAITING),
        "that could not be scored": traces.get(TraceState.FAILED),
    }
    return [f"{count:,} {words}" for words, count in counts.items() if count]


@register.simple_tag(takes_context=True)
def service_url(context: RequestContext) -> str:
    return absolute_url("/", context.request).removesuffix("/")


@register.simple_tag(takes_context=True)
def filtered_url(context: RequestContext, name: str, *ids: object) -> str:
    return with_filters(context.request, name, *ids)
