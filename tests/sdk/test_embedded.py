"""`evaluate` with no URL, on the example that the README shows."""

import re
import runpy

import psutil
import pytest

from evalsvc_sdk import ConfigurationError, evaluate
from evalsvc_sdk.experiments.service import embedded
from tests.support.stub import ROOT

SCRIPT = ROOT / "examples/retrieval/rank_settings.py"


def services():
    running = (child for child in psutil.Process().children() if child.status() != psutil.STATUS_ZOMBIE)
    return [child for child in running if "attach" in child.cmdline()]


@pytest.fixture
def _no_url(server, monkeypatch, tmp_path):
    # The server's store saves making one. With an empty folder of models, any use of one would fail.
    monkeypatch.setenv("EVALSVC_DATA_DIR", server.env["EVALSVC_DATA_DIR"])
    monkeypatch.setenv("EVALSVC_MODEL_DIR", str(tmp_path))
    yield
    embedded.stop()


@pytest.mark.usefixtures("_no_url")
def test_the_example_needs_no_server_or_model_and_its_service_lasts_until_a_setting_changes(monkeypatch, capsys):
    monkeypatch.syspath_prepend(SCRIPT.parent)

    runpy.run_path(SCRIPT)

    table, readme = capsys.readouterr().out, (ROOT / "README.md").read_text()
    assert re.findall(r"(fields=.*stem=\w+) .* (best|worse)$", table, re.MULTILINE)[:3] == [
        ("fields=title text, stem=True", "best"),
        ("fields=title text, stem=False", "worse"),
        ("fields=title, stem=False", "worse"),
    ]
    assert all(line in readme for line in SCRIPT.read_text().splitlines()[-2:] + table.splitlines()[1:5])

    [first] = services()
    embedded.connect().close()
    assert services() == [first]

    monkeypatch.setenv("EVALSVC_DATABASE_URL", "nonsense")
    with pytest.raises(ConfigurationError, match=r"did not start.*EVALSVC_DATABASE_URL"):
        evaluate(["Why?"], str.upper)
    assert services() == []
