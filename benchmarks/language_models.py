#!/usr/bin/env python3
"""Times an 8B Llama from its config.json: one estimate of the whole process, and a sweep of 4,096 contexts."""

import argparse
import json
import statistics
import subprocess
import sys
import tempfile
import time
from pathlib import Path

LLAMA_8B = {
    "model_type": "llama",
    "dtype": "bfloat16",
    "hidden_size": 4096,
    "intermediate_size": 14336,
    "num_hidden_layers": 32,
    "num_attention_heads": 32,
    "num_key_value_heads": 8,
    "vocab_size": 128256,
}
# What is timed, its command, the runs, and the target in seconds.
MEASUREMENTS = (
    ("one token after 4,096", ["estimate", "--dim", "context=4096"], 21, 0.03),
    ("a prompt of 4,096", ["estimate", "--dim", "tokens=4096"], 21, 0.03),
    ("4,096 contexts", ["sweep", "--dim", "context=1:4096", "--jobs", "2"], 3, 2.0),
)


def seconds(command: list[str]) -> float:
    start = time.perf_counter()
    subprocess.run(command, stdout=subprocess.DEVNULL, check=True)
    return time.perf_counter() - start


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--ledge", default="build/ledge")
    parser.add_argument("--config", default="tpu-v6e")
    options = parser.parse_args()
    missed = False
    with tempfile.TemporaryDirectory() as folder:
        model = Path(folder, "config.json")
        model.write_text(json.dumps(LLAMA_8B))
        for name, (verb, *flags), runs, target in MEASUREMENTS:
            command = [options.ledge, verb, str(model), "--config", options.config, *flags]
            median = statistics.median(seconds(command) for _ in range(runs))
            missed |= median > target
            print(f"{name}: {1000 * median:.1f} ms (target {1000 * target:.0f} ms)")
    return int(missed)


if __name__ == "__main__":
    sys.exit(main())
