import os

import pytest


@pytest.hookimpl(wrapper=True)
def pytest_runtest_makereport():
    return _fail_if_skipped((yield))


@pytest.hookimpl(wrapper=True)
def pytest_make_collect_report():
    return _fail_if_skipped((yield))


def _fail_if_skipped(report):
    """Where everything is installed, a skip means that a test went missing."""
    if report.skipped and os.environ.get("TEXTREP_NO_SKIPS"):
        report.outcome = "failed"
        report.longrepr = f"Skipped, but TEXTREP_NO_SKIPS is set: {report.longrepr}"
    return report
