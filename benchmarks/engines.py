#!/usr/bin/env python3
"""Runs models on presets with both engines, and prints a Markdown table of the gap in total cycles by stall cause."""

import argparse
import json
import subprocess
from pathlib import Path

CAUSES = ("link_bandwidth", "link_latency", "bank_conflict")


def gap(command: list[str]) -> list[float]:
    """SystemC less analytic, as a share of the analytic cycles: in all, then by cause."""
    analytic, systemc = (
        json.loads(subprocess.check_output([*command, "--json", "--engine", engine]))
        for engine in ("analytic", "systemc")
    )
    total = analytic["cycles"]["total"]
    parts = [systemc["stalls"][cause] - analytic["stalls"][cause] for cause in CAUSES]
    return [cycles / max(total, 1) for cycles in (systemc["cycles"]["total"] - total, *parts)]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("models", nargs="+")
    parser.add_argument("--ledge", default="build/ledge")
    parser.add_argument("--config", action="append", help="default: every preset")
    parser.add_argument("--set", action="append", default=[], metavar="KEY=VALUE")
    args = parser.parse_args()
    settings = [f"--set={setting}" for setting in args.set]

    presets = [path.stem for path in sorted((Path(__file__).parents[1] / "configs/presets").glob("*.yaml"))]
    print("| preset | worst gap | its model | bandwidth | latency | banks |")
    print("|---|--:|---|--:|--:|--:|")
    for config in args.config or presets:
        commands = {
            Path(model).stem: [args.ledge, "estimate", model, "--config", config, *settings] for model in args.models
        }
        gaps = {name: gap(command) for name, command in commands.items()}
        name, (worst, *parts) = max(gaps.items(), key=lambda item: abs(item[1][0]))
        by_cause = " | ".join(f"{part:+.1%}" for part in parts)
        print(f"| `{config}` | {worst:+.1%} | {name} | {by_cause} |", flush=True)


if __name__ == "__main__":
    main()
