"""Tests of the installed package. They need no data sets."""

import json
import os
import subprocess
import sys

import pytest


class CommandLine:
    """The binary that LAOCOON_BINARY names, or else the package's own command line."""

    program = [os.environ["LAOCOON_BINARY"]] if "LAOCOON_BINARY" in os.environ else [sys.executable, "-m", "laocoon"]

    def __call__(self, words):
        return subprocess.run([*self.program, *words.split()], capture_output=True, text=True, check=False)

    def out(self, words):
        run = self(words)
        assert run.returncode != 2, run.stderr
        return run.stdout

    def json(self, words):
        return json.loads(self.out(f"{words} --format json"))


@pytest.fixture
def cli(tmp_path, monkeypatch):
    """The command line, in a fresh working folder."""
    monkeypatch.chdir(tmp_path)
    return CommandLine()
