"""Checks on real data and against independent references.

They run the release binary on the sets in the folder that LAOCOON_DATA names.
"""

import csv
import io
import json
import os
import subprocess
from pathlib import Path

import numpy as np
import pytest

RELEASE = Path(os.environ.get("CARGO_TARGET_DIR", Path(__file__).parent.parent / "target")) / "release"


class Laocoon:
    path = RELEASE / "laocoon"
    examples = RELEASE / "examples"

    def __call__(self, *arguments, status=(0,), **options):
        """Runs a command, and asserts that its exit status is one of `status`."""
        command = [self.path, *map(str, arguments)]
        result = subprocess.run(command, capture_output=True, text=True, check=False, **options)
        assert result.returncode in status, result.stderr + result.stdout[:2000]
        return result

    def json(self, *arguments, **options):
        return json.loads(self(*arguments, "--format", "json", **options).stdout)


@pytest.fixture(scope="session")
def laocoon():
    return Laocoon()


@pytest.fixture(scope="session")
def data():
    """The folder of unpacked data sets."""
    return Path(os.environ["LAOCOON_DATA"])


@pytest.fixture
def read(laocoon):
    """The samples that the program reads from a file of traces."""

    def values(path, *flags):
        rows = list(csv.DictReader(io.StringIO(laocoon("inspect", path, "--format", "csv", *flags).stdout)))
        return np.array([[float(cell) for name, cell in row.items() if name[0] == "s"] for row in rows])

    return values
