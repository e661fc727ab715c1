from evalsvc_sdk.experiments.tables import Section, as_text


def test_a_report_gives_a_ci_runner_no_command():
    report = as_text([Section("::error::a", ["one\n::warning::b"], [["::stop-commands::c", "##[error]d"]])])

    assert report.splitlines() == [": :error::a", "  one ::warning::b", "  : :stop-commands::c  ## [error]d"]
