"""The word-level check on scrambled RTL by other authors. Its floors are just under docs/detection.md's figures."""

import json
import os
from pathlib import Path

from circuits import run


def test_trojans_that_people_wrote_are_found_with_no_false_alarm(laocoon, data):
    scorer = Path(os.environ["LAOCOON_SCORER"]).with_name("score-rtl")
    command = f"{laocoon.path} scan {{files}} --one-design --top {{top}} --format json"
    summary = json.loads(run(scorer, data / "rtl-trojans", "--run", command).splitlines()[-1])
    assert (summary["infected"], summary["clean"], summary["failed"], summary["false_alarms"]) == (28, 13, 0, 0)
    assert summary["found"] >= 21 and summary["raised"] >= 23 and summary["cleared"] >= 9
