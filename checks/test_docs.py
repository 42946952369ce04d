"""The manual's commands and links."""

import re
import shlex
import shutil
from pathlib import Path

import pandas as pd
import pytest

ROOT = Path(__file__).parent.parent
PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").glob("*.md"))]
PAPERS = re.findall(r"`laocoon ([^`]+)`", (ROOT / "docs/papers.md").read_text())
# The papers' full courses take minutes.
SHORTER = {"50000": "20", "--tune-folds 10 --tune-repeats 50": "--tune-folds 2 --test-share 0.3"}


@pytest.fixture(scope="module")
def inputs(laocoon, data, tmp_path_factory):
    folder = tmp_path_factory.mktemp("papers")
    laocoon("simulate", "rings", "--infected", 12, "--readings", 10, "--grid", "2x4", "-o", folder / "rings.csv")
    sizes = ["--chips", 24, "--infected", 12, "--batches", 1, "--traces", 4, "--samples", 128]
    laocoon("simulate", "traces", *sizes, "-o", folder / "traces.csv")
    [table] = (data / "area-power").glob("*.xlsx")
    designs = pd.read_excel(table)
    designs[designs.Label.str.contains("Free") | (designs.index % 12 == 0)].to_csv(folder / "designs.csv", index=False)
    design = min((data / "netlists/gscl45").glob("*.v"), key=lambda path: abs(path.stat().st_size - 100_000))
    for suffix in [".v", ".area", ".power"]:
        shutil.copy(design.with_suffix(suffix), folder / f"design{suffix}")
    shutil.copy(data / "liberty/gscl45nm.lib", folder / "cells.lib")
    return folder


@pytest.mark.parametrize("command", PAPERS)
def test_the_papers_commands_run(laocoon, inputs, command):
    for full, short in SHORTER.items():
        command = command.replace(full, short)
    words = command.split() + ["--help"] * command.startswith("reproduce")
    result = laocoon(*words, status=(0, 1) if words[0] == "screen" else (0,), cwd=inputs)
    assert result.stdout or "-o" in words
    assert "Left out a model" not in result.stdout


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_commands_parse(laocoon, page):
    blocks = "".join(re.findall(r"^```sh\n(.*?)^```", page.read_text(), re.MULTILINE | re.DOTALL))
    for line in re.findall(r"^laocoon ([a-z][^|>&\n]*)", blocks.replace("\\\n", ""), re.MULTILINE):
        laocoon(*shlex.split(line, comments=True), "--help")


def test_a_wrong_command_does_not_parse(laocoon):
    for wrong in [["--no-such-flag"], ["--method", "none-such"]]:
        laocoon("screen", "lot.csv", *wrong, "--help", status=(2,))


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_links_lead_somewhere(page):
    for target, anchor in re.findall(r"\]\((?!https?:)([^)#]*)#?([^)]*)\)", page.read_text()):
        path = page.parent / target if target else page
        assert path.exists(), target
        if anchor:
            headings = re.findall(r"^#+ (.*)", path.read_text(), re.MULTILINE)
            assert anchor in [re.sub(r"[^\w -]", "", text).lower().replace(" ", "-") for text in headings], anchor
