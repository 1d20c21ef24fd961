"""Fails when a score on the shared evidence is worse than what tests/scores.json records as reached."""

import json
import os
import subprocess
import sys
from pathlib import Path

SKIPPED = 77
HERE = Path(__file__).resolve().parent
ARRAY_SUITES = {"gemmini", "tpu", "timeloop"}


def holds(metric, score, limit):
    print(f"{metric}: {score} (limit {limit})")
    return score <= limit if metric.startswith("median error") else score >= limit


def main(ledge, suite):
    tools = Path(os.environ.get("LEDGE_SHARED", HERE.parents[1] / "shared")) / "tools"
    scorer = tools / ("score_arrays.py" if suite in ARRAY_SUITES else "score.py")
    if not scorer.exists():
        print("skipped: needs the evidence in ../shared")
        return SKIPPED
    # Its exit status says whether the targets are met; the limits here are what counts.
    command = [sys.executable, scorer, suite, "--json", "--ledge", ledge]
    scores = json.loads(subprocess.run(command, stdout=subprocess.PIPE, check=False).stdout)
    limits = json.loads((HERE / "scores.json").read_text())[suite]
    held = [holds(metric, scores[metric], limit) for metric, limit in limits.items()]
    return int(not all(held))


if __name__ == "__main__":
    sys.exit(main(*sys.argv[1:]))
