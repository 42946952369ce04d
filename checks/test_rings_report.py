"""The HTML report, as headless Chromium draws it."""

import os
import re
import shutil
import subprocess

import numpy as np
from PIL import Image


def chromium(page, *flags):
    program = os.environ.get("CHROMIUM") or shutil.which("chromium")
    assert program, "install Chromium, or name it in CHROMIUM"
    quiet = ["--disable-gpu", "--disable-quic", "--no-first-run", "--disable-background-networking", "--disable-sync"]
    quiet += ["--disable-component-update", f"--user-data-dir={page.parent / 'profile'}"]
    sandbox = ["--no-sandbox"] if hasattr(os, "geteuid") and os.geteuid() == 0 else []
    command = [program, "--headless", *quiet, *sandbox, *flags, page.as_uri()]
    return subprocess.run(command, capture_output=True, text=True, check=True, timeout=120).stdout


def test_the_page_shows_the_verdict_and_a_map_for_each_suspect(laocoon, tmp_path):
    lot, page, picture = tmp_path / "lot.csv", tmp_path / "lot.html", tmp_path / "lot.png"
    readings = laocoon("simulate", "rings", "--grid", "8x8", "--trojan-size", 5).stdout
    lot.write_text(readings.replace("sim0-", "<img src=x>"))
    suspects = laocoon.json("screen", lot, "--grid", "8x8", "--report", page, status=(1,))["lot"]["suspect"]

    document = chromium(page, "--dump-dom")
    assert re.search(r'<body><h1>[^<]*</h1><p class="headline bad">The lot is suspect', document)
    assert document.count('<svg class="heat-map"') == suspects >= 3
    assert "<img" not in document and "<script" not in document

    chromium(page, f"--screenshot={picture}", "--window-size=1120,1400")
    red, green, blue = np.asarray(Image.open(picture).convert("RGB"), int).transpose(2, 0, 1)
    strong_red = (red > 150) & (green < 90) & (blue < 90)
    assert strong_red[150:500].sum() > 5000, "the ranking's bars"
    assert strong_red[750:].sum() > 2000, "the maps' hot spots"
