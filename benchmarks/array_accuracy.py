#!/usr/bin/env python3
"""Prints the errors on Gemmini and the TPU v3 for docs/explanation/accuracy.md, and draws its plot.

It needs the measurements in ../shared, and matplotlib.
"""

import argparse
import csv
import importlib
import sys
from collections.abc import Iterable
from concurrent.futures import ThreadPoolExecutor
from functools import partial
from pathlib import Path
from statistics import mean, median
from typing import Any

from matplotlib import pyplot

Row = dict[str, str]
GEMMINI_SETS = {"random": "random tilings", "tuned": "tuned tilings", "auto": "Gemmini's own tiler"}
TPU_V3_PEERS = {"scalesim_v3": "SCALE-Sim", "maestro": "MAESTRO", "timeloop": "Timeloop", "mnpusim": "mNPUsim"}


def read(path: Path) -> list[Row]:
    return list(csv.DictReader(path.read_text().splitlines()))


def errors(predicted: list[float], rows: list[Row]) -> list[float]:
    return [got / int(row["rtl_cycles"]) - 1 for got, row in zip(predicted, rows)]


def median_error(signed: Iterable[float]) -> float:
    return median(abs(error) for error in signed)


def print_gemmini(rows: dict[str, list[Row]], predicted: dict[str, list[float]]) -> None:
    print("| tilings | rows | median error | within 20% | median, with its sign | Timeloop's median error |")
    print("|---|--:|--:|--:|--:|--:|")
    for name, title in GEMMINI_SETS.items():
        ours = errors(predicted[name], rows[name])
        peer = [row for row in rows[name] if row["timeloop_cycles"]]
        theirs = errors([float(row["timeloop_cycles"]) for row in peer], peer)
        print(
            f"| {title} | {len(ours)} | {median_error(ours):.1%} | {mean(abs(e) <= 0.2 for e in ours):.0%} "
            f"| {median(ours):+.1%} | {f'{median_error(theirs):.0%}' if theirs else ''} |"
        )


def draw(rows: dict[str, list[Row]], predicted: dict[str, list[float]], path: Path) -> None:
    figure, panels = pyplot.subplots(1, 2, figsize=(9, 4.6), sharex=True, sharey=True, layout="constrained")
    for panel, tool in zip(panels, ("ledge", "Timeloop")):
        for name in ("random", "tuned"):
            cycles = predicted[name] if tool == "ledge" else [float(row["timeloop_cycles"]) for row in rows[name]]
            label = f"{GEMMINI_SETS[name]}, median error {median_error(errors(cycles, rows[name])):.0%}"
            panel.scatter([int(row["rtl_cycles"]) for row in rows[name]], cycles, s=7, alpha=0.6, lw=0, label=label)
        panel.plot([1e2, 1e10], [1e2, 1e10], color="0.3", lw=0.7)
        panel.set(xscale="log", yscale="log", xlim=(1e2, 1e10), ylim=(1e2, 1e10), title=tool)
        panel.set_xlabel("cycles measured on Gemmini's RTL")
        panel.legend(loc="upper left", frameon=False, markerscale=2)
    panels[0].set_ylabel("cycles predicted")
    figure.savefig(path, dpi=110)


def tpu_v3_model(workload: str) -> dict[str, Any]:
    kind, sizes = workload.split("_")
    n = [int(size) for size in sizes.split("x")]
    if kind == "gemm":
        return {"input": n[:2], "layers": [{"op": "dense", "units": n[2], "bias": False}]}
    layer = {"op": "conv", "filters": n[4], "kernel": n[5], "stride": n[6], "padding": "same" if n[7] else "valid"}
    return {"input": n[:4], "layers": [{**layer, "bias": False}]}


def print_tpu_v3(scorer: Any, options: argparse.Namespace) -> None:
    print(f"| operator | measured cycles | ledge | {' | '.join(TPU_V3_PEERS.values())} |")
    print("|---|--:|" + "--:|" * (1 + len(TPU_V3_PEERS)))
    table: list[list[float]] = []
    for row in read(options.data / "arrays/tpu_v3_ops.csv"):
        measured = int(row["tpu_v3_cycles"])
        report = scorer.estimate(options, {"model.yaml": tpu_v3_model(row["workload"])}, "--config", "tpu-v3")
        table.append([got / measured - 1 for got in (report["cycles"]["total"], *(int(row[p]) for p in TPU_V3_PEERS))])
        print(f"| {row['workload'].replace('_', ' ')} | {measured:,} | {' | '.join(f'{e:+.0%}' for e in table[-1])} |")
    print(f"| median error | | {' | '.join(f'{median_error(column):.0%}' for column in zip(*table))} |")


def main() -> None:
    root = Path(__file__).resolve().parents[1]
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--ledge", type=Path, default=root / "build/ledge")
    parser.add_argument("--data", type=Path, default=root.parent / "shared")
    parser.add_argument("--plot", type=Path, default=root / "docs/images/gemmini.png")
    parser.set_defaults(config=None, engine="analytic", verbose=False)
    options = parser.parse_args()
    # The scorer's own cases, so that both measure the same thing.
    sys.path.append(str(options.data / "tools"))
    scorer = importlib.import_module("score_arrays")

    everything = read(options.data / "arrays/gemmini_rtl.csv")
    rows = {name: [row for row in everything if row["set"] == name] for name in GEMMINI_SETS}
    with ThreadPoolExecutor() as pool:
        predicted = {name: list(pool.map(partial(scorer.gemmini_cycles, options), rows[name])) for name in rows}
    print_gemmini(rows, predicted)
    print()
    print_tpu_v3(scorer, options)
    draw(rows, predicted, options.plot)


if __name__ == "__main__":
    main()
