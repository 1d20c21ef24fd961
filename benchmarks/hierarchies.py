#!/usr/bin/env python3
"""Sets Eyeriss beside its chip, for docs/explanation/accuracy.md, and times a sweep of 1000 two-level designs.

The layers are AlexNet's, at a batch of 4. ledge's time includes the waits for DRAM that it cannot hide, which the
paper's processing time leaves out, so the last column gives the error without them.
"""

import argparse
import csv
import json
import statistics
import subprocess
import tempfile
import time
from pathlib import Path

TWO_LEVELS = """extends: systolic-32x32
memories:
  l2: {size: 2 MiB, level: 2, holds: [inputs, weights, outputs], bandwidth: 64 GB/s}
"""
AXES = (
    "memories.l2.size=512KiB,1MiB,2MiB,4MiB,8MiB",
    "memories.l2.bandwidth=16GB/s,32GB/s,64GB/s,128GB/s,256GB/s",
    "memories.scratchpad.size=16KiB,32KiB,64KiB,128KiB,256KiB",
    "array.rows=16,32,64,128",
    "array.columns=32,64",
)
EYERISS_CYCLES_PER_MS = 200_000


def print_eyeriss(ledge: str, table: Path, folder: Path) -> None:
    print("| layer | active PEs | ledge | measured, ms | ledge | error | without the waits for DRAM |")
    print("|---|--:|--:|--:|--:|--:|--:|")
    model = folder / "layer.yaml"
    for row in csv.DictReader(table.read_text().splitlines()):
        keys = "filters: {K}, groups: {groups}, kernel: {kernel}, stride: {stride}".format(**row)
        shape = "{batch}x{in_size}x{in_size}x{C}".format(**row)
        model.write_text(f"input: {shape}\nlayers: [{{op: conv, {keys}, padding: valid}}]")
        result = json.loads(subprocess.check_output([ledge, "estimate", model, "--config", "eyeriss", "--json"]))
        layer, measured = result["layers"][0], float(row["processing_ms"])
        on_chip = layer["latency_ms"] - layer["stalls"]["link_bandwidth"] / EYERISS_CYCLES_PER_MS
        print(
            f"| {row['layer']} | {row['active_pes']} | {result['macs'] / result['cycles']['compute']:.0f} | {measured} "
            f"| {layer['latency_ms']:.1f} | {layer['latency_ms'] / measured - 1:+.0%} | {on_chip / measured - 1:+.0%} |"
        )


def print_sweep_time(ledge: str, folder: Path, runs: int) -> None:
    config = folder / "two_levels.yaml"
    config.write_text(TWO_LEVELS)
    seconds = []
    for run in range(runs):
        command = [ledge, "sweep", "resnet50", "--config", str(config), "--csv", str(folder / f"{run}.csv")]
        start = time.perf_counter()
        subprocess.run(command + [f"--set={axis}" for axis in AXES], check=True, stdout=subprocess.DEVNULL)
        seconds.append(time.perf_counter() - start)
    print(f"\nResNet-50 on 1000 two-level designs: {statistics.median(seconds):.1f} s")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--ledge", default="build/ledge")
    parser.add_argument("--measured", type=Path, default=Path("../shared/arrays/eyeriss_alexnet.csv"))
    parser.add_argument("--runs", type=int, default=3, help="of the sweep; 0 leaves it out")
    options = parser.parse_args()
    with tempfile.TemporaryDirectory() as folder:
        print_eyeriss(options.ledge, options.measured, Path(folder))
        if options.runs > 0:
            print_sweep_time(options.ledge, Path(folder), options.runs)


if __name__ == "__main__":
    main()
