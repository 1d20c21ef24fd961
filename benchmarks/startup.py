"""Times one `estimate` as a whole process, beside an empty one, by the medians of interleaved runs.

Run it on an idle machine. It takes a few seconds.
"""

import argparse
import os
import time
from pathlib import Path
from statistics import median

ROOT = Path(__file__).resolve().parents[1]
EMPTY = ("/bin/true",)


def milliseconds(command: tuple[str, ...]) -> tuple[float, float]:
    """On the clock, and on the processor."""
    quiet = [(os.POSIX_SPAWN_OPEN, 1, os.devnull, os.O_WRONLY, 0)]
    start = time.perf_counter()
    _, status, usage = os.wait4(os.posix_spawn(command[0], command, os.environ, file_actions=quiet), 0)
    elapsed = time.perf_counter() - start
    if status != 0:
        raise SystemExit(f"{' '.join(command)} failed")
    return 1e3 * elapsed, 1e3 * (usage.ru_utime + usage.ru_stime)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("models", nargs="*", default=["mobilenet_v2"], help="files or built-in examples")
    parser.add_argument("--ledge", default=str(ROOT / "build/ledge"))
    parser.add_argument("--runs", type=int, default=300)
    flags = parser.parse_args()
    commands = [EMPTY, (flags.ledge, "--version"), *((flags.ledge, "estimate", model) for model in flags.models)]
    rounds = [[milliseconds(command) for command in commands] for _ in range(flags.runs)]
    medians = [[median(times[index][kind] for times in rounds) for kind in (0, 1)] for index in range(len(commands))]
    print("| command | median | more than an empty process | CPU time |\n|---|---|---|---|")
    for command, (clock, cpu) in zip(commands, medians):
        name = " ".join(Path(word).name for word in command)
        print(f"| `{name}` | {clock:.2f} ms | {clock - medians[0][0]:.2f} ms | {cpu:.2f} ms |")


if __name__ == "__main__":
    main()
