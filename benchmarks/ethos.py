#!/usr/bin/env python3
"""Sets `ethos-u55` beside the estimates of Arm's Vela compiler, for docs/explanation/accuracy.md.

Run it with a Python in which Vela 3.10 is installed, on int8 TFLite files, which may be packed as .xz. The system is a
U55-128, high-end embedded, with shared SRAM. That page gives the causes of the gaps.
"""

import argparse
import csv
import json
import lzma
import random
import subprocess
import sys
import tempfile
from collections import Counter
from importlib.resources import files
from pathlib import Path
from typing import NamedTuple

from ethosu.vela.tflite.Model import Model  # type: ignore[import]
from ethosu.vela.tflite.TensorType import TensorType  # type: ignore[import]

SYSTEM = "Ethos_U55_High_End_Embedded"
KINDS = {"CONV_2D": "convolutions", "DEPTHWISE_CONV_2D": "depthwise", "FULLY_CONNECTED": "dense", "ADD": "additions"}
OTHERS = "others"


class Estimate(NamedTuple):
    cycles: Counter[str]  # By kind of layer.
    sram_kib: float


def with_weights(path: Path) -> bytes:
    """Vela compresses weights, so those that were stripped to zeros would cost nothing. They get a bell curve."""
    data = bytearray(lzma.decompress(path.read_bytes()) if path.suffix == ".xz" else path.read_bytes())
    model = Model.GetRootAsModel(data, 0)
    graph = model.Subgraphs(0)
    dice = random.Random(1)
    for tensor in map(graph.Tensors, range(graph.TensorsLength())):
        buffer = model.Buffers(tensor.Buffer())
        if tensor.Type() != TensorType.INT8 or buffer.DataLength() == 0 or buffer.DataAsNumpy().any():
            continue
        values = (max(-127, min(127, round(dice.gauss(0, 40)))) for _ in range(buffer.DataLength()))
        buffer.DataAsNumpy()[:] = [value % 256 for value in values]
    return bytes(data)


def read_rows(path: Path) -> list[dict[str, str]]:
    return list(csv.DictReader(path.read_text().splitlines()))


def run_vela(model: Path) -> Estimate:
    command = [sys.executable, "-m", "ethosu.vela", str(model), "--accelerator-config=ethos-u55-128"]
    command += [f"--config={files('ethosu') / 'config_files/Arm/vela.ini'}", f"--system-config={SYSTEM}"]
    command += ["--memory-mode=Shared_Sram", f"--output-dir={model.parent}", "--verbose-performance"]
    subprocess.run(command, check=True, stdout=subprocess.DEVNULL)
    cycles: Counter[str] = Counter()
    for layer in read_rows(model.with_name(f"{model.stem}_per-layer.csv")):
        cycles[KINDS.get(layer["TFLite_operator"], OTHERS)] += round(float(layer["Op Cycles"]))
    summary = read_rows(model.with_name(f"{model.stem}_summary_{SYSTEM}.csv"))[0]
    return Estimate(cycles, float(summary["sram_memory_used"]))


def run_ledge(ledge: str, model: Path) -> Estimate:
    result = json.loads(subprocess.check_output([ledge, "estimate", str(model), "--config=ethos-u55", "--json"]))
    cycles: Counter[str] = Counter()
    for layer in result["layers"]:
        cycles[KINDS.get(layer["op"], OTHERS)] += layer["cycles"]
    return Estimate(cycles, result["bytes"]["activation_peak_per_tile"] / 1024)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("ledge")
    parser.add_argument("models", nargs="+", type=Path)
    options = parser.parse_args()
    pairs = {}
    with tempfile.TemporaryDirectory() as folder:
        for path in options.models:
            name = path.name.split(".")[0].split("__")[-1]
            model = Path(folder) / f"{name}.tflite"
            model.write_bytes(with_weights(path))
            pairs[name] = run_vela(model), run_ledge(options.ledge, model)

    print("| model | cycles, Vela | ledge | gap | SRAM in KiB, Vela | ledge |")
    print("|---|--:|--:|--:|--:|--:|")
    for name, (vela, ours) in pairs.items():
        theirs, own = vela.cycles.total(), ours.cycles.total()
        memory = f"{vela.sram_kib:.1f} | {ours.sram_kib:.1f}"
        print(f"| `{name}` | {theirs:,} | {own:,} | {own / theirs - 1:+.0%} | {memory} |")

    kinds = [*KINDS.values(), OTHERS]
    print(f"\n| thousands of cycles, Vela / ledge | {' | '.join(kinds)} |\n|---|{'--:|' * len(kinds)}")
    for name, (vela, ours) in pairs.items():
        cells = (f"{vela.cycles[k] / 1e3:.1f} / {ours.cycles[k] / 1e3:.1f}" if k in vela.cycles else "" for k in kinds)
        print(f"| `{name}` | {' | '.join(cells)} |")


if __name__ == "__main__":
    main()
