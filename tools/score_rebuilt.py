#!/usr/bin/env python3
"""Score ledge on compiled files that have no source, but whose names spell out their one or two layers.

Each is rebuilt as a YAML model, and is kept only if its output then has the shape of the compiled file's.
"""

from __future__ import annotations

import argparse
import csv
import json
import re
import subprocess
import tempfile
from collections import defaultdict
from pathlib import Path
from statistics import mean, median

# A name's pattern, and the layers that it stands for.
KINDS = {
    "convolution": (
        r"layer1_CONV_F(\d+)_S(\d+)_KS(\d+)_Act\w+_Padding(same|valid)\.",
        "{{op: conv, filters: {0}, stride: {1}, kernel: {2}, padding: {3}, bias: false}}",
    ),
    "convolution + depthwise": (
        r"mobilenet_\d+_CONV_F(\d+)_S(\d+)_P(same|valid)_KS(\d+)_Arelu6_Depthconv_KS(\d+)PsameArelu6S(\d+)\.",
        "{{op: conv, filters: {0}, stride: {1}, padding: {2}, kernel: {3}, bias: false}}, "
        "{{op: depthwise, kernel: {4}, stride: {5}, bias: false}}",
    ),
    "depthwise": (
        r"layer1_DC_S(\d+)_KS(\d+)_Act\w+_Padding(same|valid)\.",
        "{{op: depthwise, stride: {0}, kernel: {1}, padding: {2}, bias: false}}",
    ),
    "pooling": (
        r"layer1_(max|avg)pool_S(\d+)_PS(\d+)_Padding(same|valid)\.",
        "{{op: {0}_pool, stride: {1}, kernel: {2}, padding: {3}}}",
    ),
}
TOLERANCES = {"parameters": 0.03, "compiled_file": 0.07, "instructions": 0.25, "activation_peak": 0.15}
SLACK = {"parameters": 1024, "activation_peak": 1024}


def figures(ledge: Path, model: Path, row: dict[str, str]) -> dict[str, tuple[int, int]]:
    """Ours and the vendor's, or nothing if the model is not the one that the name suggests."""
    run = subprocess.run([ledge, "estimate", model, "--json"], capture_output=True, check=False)
    if run.returncode:
        return {}
    report = json.loads(run.stdout)
    if "x".join(map(str, report["outputs"][0]["shape"][1:])) != row["outputs"]:
        return {}
    ours = report["bytes"]
    return {
        "parameters": (
            ours["cached_parameters"] + ours["streamed_parameters"],
            int(row["cached"]) + int(row["streamed"]),
        ),
        "compiled_file": (ours["compiled_file"], int(row["file_bytes"])),
        "instructions": (ours["instructions"], int(row["instructions"])),
        "activation_peak": (ours["activation_peak_per_tile"], int(row["peak_per_tile"])),
    }


def main() -> None:
    root = Path(__file__).resolve().parents[1]
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--ledge", type=Path, default=root / "build" / "ledge")
    parser.add_argument("--data", type=Path, default=root.parent / "shared", help="the folder that holds coral/")
    parser.add_argument("-v", "--verbose", action="store_true", help="list each miss")
    options = parser.parse_args()
    table = options.data / "coral" / "measurements" / "compiled-without-source.csv"
    results: dict[tuple[str, str], list[tuple[bool, float]]] = defaultdict(list)
    with tempfile.TemporaryDirectory() as folder:
        model = Path(folder) / "model.yaml"
        for row in csv.DictReader(table.read_text().splitlines()):
            for kind, (pattern, layers) in KINDS.items():
                if not (match := re.match(pattern, row["file"])):
                    continue
                typed = layers.format(*match.groups()).replace("avg_", "average_")
                model.write_text(f"format_version: 1\ninput: 1x{row['inputs']}\nlayers: [{typed}]\n")
                for name, (ours, theirs) in figures(options.ledge, model, row).items():
                    holds = abs(ours - theirs) <= max(TOLERANCES[name] * theirs, SLACK.get(name, 0))
                    results[kind, name].append((holds, abs(ours - theirs) / max(theirs, 1)))
                    if options.verbose and not holds:
                        print(f"  {name}: {row['file']} at {row['inputs']}: got {ours}, want {theirs}")
    for (kind, name), cases in results.items():
        share, error = mean(holds for holds, _ in cases), median(error for _, error in cases)
        print(f"{kind}, {len(cases)} files: {name} {share:.0%}, median error {error:.1%}")


if __name__ == "__main__":
    main()
