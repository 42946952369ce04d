"""The folders of small cases that lie beside the scorer, each with its right result."""

import os
import subprocess
from pathlib import Path

import pytest

FOLDERS = ["designs", "files", "golden", "hidden", "lots", "outputs", "rtl-trojans", "traces", "untrusted"]


@pytest.mark.parametrize("folder", FOLDERS)
def test_every_case_passes(laocoon, folder):
    tools = Path(os.environ["LAOCOON_SCORER"]).parent
    cases = tools.parent / "cases"
    # The front end's first run compiles it, which no case has time for.
    laocoon("inspect", cases / "hidden/plain-rtl.v")
    result = subprocess.run([tools / "run-cases", laocoon.path, cases / folder], capture_output=True, text=True)
    assert result.returncode == 0, result.stdout + result.stderr
