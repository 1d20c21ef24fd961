"""Runs clang-tidy over all C++ code, a folder at a time, as the release preset compiles it.

Most of its time goes into the standard library's headers, which a folder then includes once.
"""

import argparse
import json
import os
import re
import subprocess
import sys
from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

ROOT = Path(__file__).resolve().parents[1]


def tracked(pattern: str) -> list[Path]:
    names = subprocess.check_output(["git", "ls-files", "-z", pattern], cwd=ROOT, text=True)
    return [ROOT / name for name in names.split("\0") if name]


def units(build: Path, sources: set[Path]) -> dict[Path, set[Path]]:
    """Each file that the compiler is given, with the sources in it."""
    compiled = {Path(entry["file"]) for entry in json.loads((build / "compile_commands.json").read_text())}
    found = {unit: {unit} for unit in compiled & sources}
    for unit in compiled:
        if unit.parent.name == "Unity":
            found[unit] = sources & set(map(Path, re.findall(r'#include "(.*)"', unit.read_text())))
    return found


def unused_usings(source: Path) -> Iterator[str]:
    """clang-tidy looks for these only in the file that it is given, and not in those that it includes."""
    text = source.read_text()
    for using in re.finditer(r"^ *using (?:\w*::)+(\w+);", text, re.MULTILINE):
        name = using[1]
        inherits_constructors = f"{name}::{name};" in using[0]
        if not inherits_constructors and not re.search(rf"(?<![\w:]){name}\b", text[using.end() :]):
            line = text.count("\n", 0, using.start()) + 1
            yield f"{source}:{line}: error: using declaration '{name}' is unused\n"


def tidy(arguments: list[str]) -> bool:
    gcc_flags_allowed = "--extra-arg=-Wno-unknown-warning-option"
    command = ["clang-tidy", "--quiet", f"--config-file={ROOT}/.clang-tidy", gcc_flags_allowed, *arguments]
    result = subprocess.run(command, stdout=subprocess.PIPE, stderr=subprocess.STDOUT, text=True, check=False)
    print(re.sub(r"\d+ warnings? (and \d+ errors? )?generated\.\n", "", result.stdout), end="", flush=True)
    return result.returncode == 0


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folders", nargs="*", type=Path, default=[ROOT], help="check only the code under these")
    parser.add_argument("--build", type=Path, default=ROOT / "build")
    flags = parser.parse_args()
    sources = {file for file in tracked("*.cpp") if any(file.is_relative_to(f.resolve()) for f in flags.folders)}
    if not sources:
        parser.error("no C++ source is under these folders")

    built = {unit: inside for unit, inside in units(flags.build.resolve(), sources).items() if inside}
    largest_first = sorted(built, key=lambda unit: -sum(file.stat().st_size for file in built[unit]))
    runs = [["-p", str(flags.build), str(unit)] for unit in largest_first]
    # The rest are programs that are built against an installed ledge.
    includes = {f"-I{str(header).partition('/include/')[0]}/include" for header in tracked("*/include/*")}
    runs += [[str(file), "--", "-std=c++17", *includes] for file in sorted(sources.difference(*built.values()))]

    unused = [message for source in sorted(sources) for message in unused_usings(source)]
    print(*unused, sep="", end="")
    with ThreadPoolExecutor(os.cpu_count()) as pool:
        passed = list(pool.map(tidy, runs))
    return 0 if all(passed) and not unused else 1


if __name__ == "__main__":
    sys.exit(main())
