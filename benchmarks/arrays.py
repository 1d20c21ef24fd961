#!/usr/bin/env python3
"""Prints ResNet-50 on NVDLA's sizes, for docs/explanation/accuracy.md, and how off-chip traffic follows the SRAM.

NVIDIA's frame rates are its own estimates, from the NVDLA primer. That gives only the number of MACs, so the vector
lanes, and the array's shape below the largest, are assumed. ledge is too hopeful for the two sizes with a 128 KiB
buffer. A likely cause, not confirmed, is that its mapper finds tilings that NVDLA's fixed loop order cannot run.
"""

import argparse
import json
import subprocess
from itertools import pairwise, product
from typing import Any, NamedTuple


class NvdlaSize(NamedTuple):
    channels: int
    kernels: int
    vector_lanes: int
    buffer_kib: int
    dram_gb_per_second: float
    published_fps: float


# The NVDLA primer gives the MACs, buffer, bandwidth and frame rate. The array's shape and the lanes are assumed.
NVDLA_SIZES = (
    NvdlaSize(64, 32, 16, 512, 20, 269),
    NvdlaSize(32, 32, 8, 256, 15, 153),
    NvdlaSize(32, 16, 4, 256, 10, 93),
    NvdlaSize(32, 8, 2, 256, 5, 46),
    NvdlaSize(16, 8, 1, 256, 2, 20),
    NvdlaSize(8, 8, 1, 128, 1, 7.3),
    NvdlaSize(8, 4, 1, 128, 0.5, 3.6),
)
MODELS = ("resnet50", "mobilenet_v2", "unet", "transformer")
DATAFLOWS = ("weight_stationary", "output_stationary", "input_stationary")
MEMORIES = ("scratchpad", "accumulator")
SIZES_KIB = [8 << shift for shift in range(11)]


def estimate(ledge: str, model: str, config: str, settings: dict[str, object], *flags: str) -> Any:
    command = [ledge, "estimate", model, "--json", "--config", config, *flags]
    return json.loads(subprocess.check_output(command + [f"--set={key}={value}" for key, value in settings.items()]))


def print_nvdla(ledge: str) -> None:
    print("| MACs | array | lanes | buffer, KiB | DRAM, GB/s | NVIDIA, frames/s | ledge | error |")
    print("|--:|--:|--:|--:|--:|--:|--:|--:|")
    for channels, kernels, lanes, kib, bandwidth, published in NVDLA_SIZES:
        result = estimate(
            ledge,
            "resnet50",
            "nvdla",
            {
                "array.rows": channels,
                "array.columns": kernels,
                "array.vector_lanes": lanes,
                "memories.convolution_buffer.size": f"{kib} KiB",
                "link.bandwidth": f"{bandwidth} GB/s",
            },
        )
        fps = 1000 / result["latency_ms"]["steady"]
        print(
            f"| {channels * kernels} | {channels} × {kernels} | {lanes} | {kib} | {bandwidth} | {published} "
            f"| {fps:.1f} | {fps / published - 1:+.0%} |"
        )


def print_growth(ledge: str) -> None:
    print("| objective | doublings | traffic rose in | by at most | cycles rose in | by at most |")
    print("|---|--:|--:|--:|--:|--:|")
    for objective in ("traffic", "latency"):
        traffic: list[float] = []
        cycles: list[float] = []
        for model, dataflow, memory in product(MODELS, DATAFLOWS, MEMORIES):
            results = [
                estimate(
                    ledge,
                    model,
                    "systolic-32x32",
                    {"array.dataflow": dataflow, f"memories.{memory}.size": f"{kib} KiB"},
                    "--objective",
                    objective,
                )
                for kib in SIZES_KIB
            ]
            for before, after in pairwise(results):
                traffic.append(after["bytes"]["off_chip"] / before["bytes"]["off_chip"] - 1)
                cycles.append(after["cycles"]["total"] / before["cycles"]["total"] - 1)
        cells = [f"{sum(rise > 0 for rise in rises)} | {max(0, *rises):.0%}" for rises in (traffic, cycles)]
        print(f"| `{objective}` | {len(traffic)} | {' | '.join(cells)} |")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--ledge", default="build/ledge")
    ledge = parser.parse_args().ledge
    print_nvdla(ledge)
    print()
    print_growth(ledge)


if __name__ == "__main__":
    main()
