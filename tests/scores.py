"""Fails when a score on the shared evidence drops below what tests/scores.json records as reached."""

import json
import os
import subprocess
import sys
from pathlib import Path

SKIPPED = 77
HERE = Path(__file__).resolve().parent


def main(ledge, suite):
    scorer = Path(os.environ.get("LEDGE_SHARED", HERE.parents[1] / "shared")) / "tools" / "score.py"
    if not scorer.exists():
        print("skipped: needs the evidence in ../shared")
        return SKIPPED
    # Its exit status says whether the targets are met; the floors here are what counts.
    command = [sys.executable, scorer, suite, "--json", "--ledge", ledge]
    scores = json.loads(subprocess.run(command, stdout=subprocess.PIPE, check=False).stdout)
    floors = json.loads((HERE / "scores.json").read_text())[suite]
    for metric, floor in floors.items():
        print(f"{metric}: {scores.get(metric)} (floor {floor})")
    return int(any(scores.get(metric, 0) < floor for metric, floor in floors.items()))


if __name__ == "__main__":
    sys.exit(main(*sys.argv[1:]))
