"""Fails unless ledge.js under Node prints and writes just what the native build does.

usage: web_equal.py LEDGE LEDGE_JS commands|SUITE
"""

import importlib
import json
import lzma
import os
import subprocess
import sys
import tempfile
from pathlib import Path

SKIPPED = 77
ROOT = Path(__file__).resolve().parents[1]
SHARED = Path(os.environ.get("LEDGE_SHARED", ROOT.parent / "shared"))
SEEDS = ROOT / "tests" / "fuzz" / "seeds"
PRESETS = ",".join(sorted(path.stem for path in (ROOT / "configs" / "presets").glob("*.yaml")))

COMMANDS = [
    "list",
    "config show gemmini --set clock=1.5GHz",
    "estimate resnet50 -c gemmini --json --emit-mapping m.yaml",
    "estimate text_reader --width 801 --html page.html",
    "estimate unet --size 30",
    "estimate absent.tflite",
    "explain text_reader --width 800 801 --json",
    "sweep text_reader --width 780:1620",
    "sweep unet --size 16:96 --json --csv rows.csv",
    "sweep small_cnn -c systolic-32x32 --set array.rows=8,16,32 --pareto latency,area --json",
    f"compare mobilenet_v2 -c {PRESETS} --json",
    f"compare decoder --dim tokens=64 --dim context=512 -c {PRESETS} --json",
    "estimate unet --size 256 -c systolic-32x32 --set link.bandwidth=2GB/s --json --html page.html",
    "estimate decoder --dim tokens=4096 -c nvdla --json",
    "import timeloop SEEDS/timeloop_subtree.yaml -o .",
    "advise text_reader --width 801 --json",
    "schedule small_cnn -c gemmini",
    "check small_cnn -c gemmini --mapping SEEDS/mapping.yaml --json",
    "fix SEEDS/tflite_operators.tflite -o fixed.tflite --json",
    # Tensors, traffic and cycles past 32 bits, which is all that a pointer has in WebAssembly; then past 63.
    "estimate small_cnn --size 100000 --json",
    "estimate small_cnn --size 100000 -c tpu-v3 --json",
    "estimate mobilenet_v2 --size 40000 -c gemmini --set memories.scratchpad.size=6GiB --json",
    "sweep text_reader --width 2147483640:2147483647 --json",
    "sweep small_cnn --width 16:10000 --height 16:10000 --shard 999999/1000000 --csv -",
    "estimate small_cnn --size 2147483647",
]


def outcome(program, arguments):
    """The exit status, both streams and every file written."""
    with tempfile.TemporaryDirectory() as folder:
        run = subprocess.run([*program, *arguments], cwd=folder, capture_output=True, check=False)
        files = {path.name: path.read_bytes() for path in Path(folder).iterdir()}
    return {"status": str(run.returncode).encode(), "stdout": run.stdout, "stderr": run.stderr, **files}


def difference(arguments, native, web):
    for part in native | web:
        ours, theirs = (each.get(part, b"(absent)") for each in (native, web))
        if ours != theirs:
            at = max(0, len(os.path.commonprefix([ours, theirs])) - 60)
            return f"ledge {' '.join(arguments)}\n  {part}: native {ours[at:][:120]}, Node {theirs[at:][:120]}"
    return None


def command_differences(ledge, ledge_js):
    for command in COMMANDS:
        arguments = [word.replace("SEEDS", str(SEEDS)) for word in command.split()]
        yield difference(arguments, outcome([ledge], arguments), outcome(["node", ledge_js], arguments))


def suite_differences(ledge, ledge_js, suite):
    """Starting Node for each of thousands of cases would take ten minutes, so one process runs them all."""
    sys.path.append(str(SHARED / "tools"))
    batch = ["node", ROOT / "web" / "tests" / "batch.mjs", ledge_js]
    with (
        tempfile.TemporaryDirectory() as scratch,
        subprocess.Popen(batch, stdin=subprocess.PIPE, stdout=subprocess.PIPE, encoding="utf-8") as node,
    ):
        for case in importlib.import_module("score").load_cases(suite, SHARED, Path(scratch)):
            model = SHARED / case["model"]
            if model.suffix == ".xz":
                packed, model = model, Path(scratch) / f"model{Path(model.stem).suffix}"
                model.write_bytes(lzma.decompress(packed.read_bytes()))
            arguments = ["estimate", str(model), *case["args"], "--json"]
            print(json.dumps(arguments), file=node.stdin, flush=True)
            native = outcome([ledge], arguments)
            web = {part: str(value).encode() for part, value in json.loads(node.stdout.readline()).items()}
            found = difference(arguments, native, web)
            yield found and f"{case['model']}: {found}"


def main(ledge, ledge_js, suite):
    programs = Path(ledge).resolve(), Path(ledge_js).resolve()
    if suite != "commands" and not (SHARED / "cases").exists():
        print("skipped: needs the evidence in ../shared")
        return SKIPPED
    found = list(command_differences(*programs) if suite == "commands" else suite_differences(*programs, suite))
    differences = [text for text in found if text]
    print(*differences, f"{len(found) - len(differences)} of {len(found)} are equal", sep="\n")
    return int(bool(differences) or not found)


if __name__ == "__main__":
    sys.exit(main(*sys.argv[1:]))
