"""Writes JUnit's XML, with a test case for each verdict."""

from collections import Counter
from collections.abc import Iterable, Sequence
from itertools import islice
from xml.etree.ElementTree import Element, SubElement, indent, tostring

from evalsvc.cli.reports.verdicts import Status, Verdict
from evalsvc_sdk.text import excerpt, harmless

MAX_REASONS = 10
MAX_LINES = 150
MAX_LINE_CHARS = 600
# JUnit has no word for inconclusive, and a skip is the one that is neither green nor red.
ELEMENTS = {Status.FAILED: "failure", Status.UNGATED: "skipped", Status.NOT_SHOWN: "skipped"}


def print_junit(name: str, cases: Sequence[tuple[Verdict, Iterable[str]]]) -> None:
    """Each verdict comes with the lines of plain text that explain it."""
    results = Counter(ELEMENTS.get(verdict.status) for verdict, _ in cases)
    counts = {
        "tests": str(len(cases)),
        "failures": str(results["failure"]),
        "errors": "0",
        "skipped": str(results["skipped"]),
    }
    suites = Element("testsuites", counts, name="evalsvc")
    suite = SubElement(suites, "testsuite", counts, name=name)
    for verdict, details in cases:
        _add_case(suite, verdict, details)
    indent(suites)
    # In ASCII with character references, which no terminal's encoding can spoil.
    print(tostring(suites, "us-ascii", xml_declaration=True).decode(), flush=True)


def _add_case(suite: Element, verdict: Verdict, details: Iterable[str]) -> None:
    case = SubElement(suite, "testcase", classname=suite.attrib["name"], name=harmless(excerpt(verdict.subject)))
    summary = [f"{verdict.headline}.", *verdict.reasons[:MAX_REASONS]]
    if (unlisted := len(verdict.reasons) - MAX_REASONS) > 0:
        summary.append(f"And {unlisted:,} more.")
    result = SubElement(case, ELEMENTS.get(verdict.status, "system-out"))
    if verdict.status in ELEMENTS:
        result.set("message", harmless(excerpt(" ".join(summary), MAX_LINE_CHARS)))
    result.text = "\n".join(harmless(line[:MAX_LINE_CHARS]) for line in [*summary, *islice(details, MAX_LINES)])
