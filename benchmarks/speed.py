"""Times whole ledge processes with hyperfine, and prints the table of docs/explanation/performance.md.

Run it on an idle machine. It takes a few minutes, and needs GNU time for the peak memory.
"""

import argparse
import json
import os
import platform
import re
import shlex
import subprocess
import sys
import tempfile
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path
from statistics import median

ROOT = Path(__file__).resolve().parents[1]
WIDTHS = 5000

# A measurement, its result, its target, and whether that is met.
Row = tuple[str, str, str, bool]


@dataclass
class Bench:
    ledge: Path
    folder: Path

    def command(self, arguments: str) -> list[str]:
        return [str(self.ledge), *shlex.split(arguments)]

    def seconds(self, arguments: str, runs: int) -> float:
        """The median of `runs`."""
        print(f"ledge {arguments}", file=sys.stderr)
        options = ["--shell=none", "--style=none", "--warmup=1", f"--runs={runs}", "--export-json=times.json"]
        command = ["hyperfine", *options, shlex.join(self.command(arguments))]
        subprocess.run(command, cwd=self.folder, check=True)
        return float(json.loads((self.folder / "times.json").read_text())["results"][0]["median"])

    def once(self, arguments: str) -> tuple[float, float]:
        """Seconds, and MiB at the peak."""
        print(f"ledge {arguments}", file=sys.stderr)
        command = ["time", "--format=%e %M", "--output=usage.txt", *self.command(arguments)]
        subprocess.run(command, cwd=self.folder, stdout=subprocess.DEVNULL, check=True)
        seconds, kib = (self.folder / "usage.txt").read_text().split()
        return float(seconds), float(kib) / 1024

    def ratio(self, above: str, below: str) -> float:
        """The median over pairs of runs, since a virtual machine's speed drifts from second to second."""
        return median(self.seconds(above, 1) / self.seconds(below, 1) for _ in range(9))

    def deep_model(self, layers: int) -> str:
        block = (
            "[{op: depthwise, kernel: 3}, {op: conv, filters: 32}, {op: conv, filters: 32}, {op: add, from: [-3, -1]}]"
        )
        text = f"input: 1x64x64x32\nlayers:\n  - {{repeat: {layers // 4}, layers: {block}}}\n"
        (self.folder / f"deep{layers}.yaml").write_text(text)
        return f"deep{layers}.yaml"


def generated_model(kind: str, layers: int) -> str:
    """A YAML model of about so many layers: a chain, nested skip connections, or branches into one concatenation."""
    if kind == "chain":
        entries = [f"repeat: {layers}, layers: [{{op: conv, filters: 8, kernel: 3}}]"]
    elif kind == "skip":
        levels = range(layers // 2)
        entries = [f"op: conv, name: level{i}, filters: 8" for i in levels]
        entries += [f"op: add, from: [level{i}, -1]" for i in reversed(levels)]
    else:
        branches = [f"branch{i}" for i in range(layers)]
        entries = ["op: conv, name: stem, filters: 8"]
        entries += [f"op: conv, name: {branch}, from: stem, filters: 8" for branch in branches]
        entries.append(f"op: concat, from: [{', '.join(branches)}]")
    return "input: 1x16x16x8\nlayers:\n" + "".join(f"  - {{{entry}}}\n" for entry in entries)


def quoted(model: str) -> str:
    return shlex.quote(str(Path(model).resolve()) if Path(model).exists() else model)


def single_runs(bench: Bench, mobilenet: str, large_model: Path | None) -> Iterator[Row]:
    widths = f"sweep {mobilenet} --width 32:{31 + WIDTHS} --csv out.csv"
    seconds = bench.seconds(widths, 10)
    result = f"{seconds:.2f} s, {seconds / WIDTHS * 1e6:.0f} µs a point"
    yield "MobileNetV2 on `coral-usb`, 5000 widths, with cliffs and CSV", result, "under 0.5 s", seconds < 0.5
    mib = bench.once(widths)[1]
    yield "the same, peak memory", f"{mib:.0f} MiB", "under 200 MiB", mib < 200

    models = {"MobileNetV2": mobilenet}
    if large_model:
        models[f"a {large_model.stat().st_size / 1e6:.0f} MB file"] = quoted(str(large_model))
    for name, model in models.items():
        seconds = bench.seconds(f"estimate {model}", 30)
        yield f"one `estimate` of {name}", f"{seconds * 1e3:.1f} ms", "under 20 ms", seconds < 0.02

    seconds = bench.seconds(f"sweep --plan {quoted(str(ROOT / 'sweeps/examples/array_and_sram.yaml'))}", 3)
    yield "ResNet-50 on 1000 arrays and memories, with mapping search", f"{seconds:.1f} s", "under 10 s", seconds < 10


def scaling(bench: Bench, mobilenet: str) -> Iterator[Row]:
    plane = f"sweep {mobilenet} --width 32:1031 --csv out.csv --height"
    million, mib = bench.once(f"{plane} 32:1031")
    yield "1,000,000 widths × heights to CSV", f"{million:.0f} s, {mib:.0f} MiB", "under 200 MiB", mib < 200
    tenth = bench.seconds(f"{plane} 32:1031:10", 3)
    yield "time of 1,000,000 points over 100,000", f"{million / tenth:.1f}×", "at most 12×", million <= 12 * tenth

    for config, widths in (("coral-usb", "32:1031"), ("systolic-32x32", "32:131")):
        sweeps = [f"sweep {bench.deep_model(layers)} --config {config} --width {widths}" for layers in (2000, 200)]
        growth = bench.ratio(*sweeps)
        yield f"time of 2000 layers over 200, on `{config}`", f"{growth:.1f}×", "at most 12×", growth <= 12

    gain = bench.ratio(*(f"{plane} 32:1031:20 --jobs {jobs}" for jobs in (1, 2)))
    yield "speed of two cores over one, at 50,000 points", f"{gain:.2f}×", "1.8× or more", gain >= 1.8


def growth_in_layers(bench: Bench) -> Iterator[Row]:
    """One `estimate`, reading included. At 16 x 16 the activations mostly stay on chip, and at 256 x 256 they spill."""
    kinds = {"chain": "a chain", "skip": "nested skip connections", "fan": "parallel branches"}
    for kind, words in kinds.items():
        files = {layers: f"{kind}{layers}.yaml" for layers in (20_000, 2000)}
        for layers, name in files.items():
            (bench.folder / name).write_text(generated_model(kind, layers))
        for config in ("coral-usb", "systolic-32x32"):
            growths = [
                bench.ratio(*(f"estimate {name} --config {config} --size {size}" for name in files.values()))
                for size in (16, 256)
            ]
            measurement = f"time of 20,000 layers over 2000, as {words} on `{config}`, at sizes 16 and 256"
            yield measurement, ", ".join(f"{growth:.1f}×" for growth in growths), "at most 12×", max(growths) <= 12


def processor() -> str:
    info = Path("/proc/cpuinfo")
    name = re.search(r"model name\s*: (.*)", info.read_text()) if info.exists() else None
    return name[1] if name else platform.machine()


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--ledge", type=Path, default=ROOT / "build/ledge")
    parser.add_argument("--mobilenet", default="mobilenet_v2", help="a file in place of the built-in example")
    parser.add_argument("--large-model", type=Path, help="a file with many weights, such as an int8 VGG19")
    parser.add_argument("--layers-only", action="store_true", help="measure the growth up to 20,000 layers instead")
    flags = parser.parse_args()
    mobilenet = quoted(flags.mobilenet)
    with tempfile.TemporaryDirectory() as folder:
        bench = Bench(flags.ledge.resolve(), Path(folder))
        if flags.layers_only:
            rows = list(growth_in_layers(bench))
        else:
            rows = [*single_runs(bench, mobilenet, flags.large_model), *scaling(bench, mobilenet)]
    print(f"On {os.cpu_count()} cores of {processor()}:\n\n| measurement | result | target |\n|---|---|---|")
    for name, result, target, met in rows:
        print(f"| {name} | {result} | {target}{'' if met else ' (missed)'} |")


if __name__ == "__main__":
    main()
