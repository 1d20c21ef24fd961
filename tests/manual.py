#!/usr/bin/env python3
"""Checks the manual: that its commands print what it shows, and that its links lead somewhere.

A `console` block holds commands after `$ `, each followed by its output, in which a line of `...` stands for any lines.
The commands of a page run in order in one empty folder, and must succeed unless `echo $?` follows. A block that opens
with `yaml file=NAME` is written there first.
"""

import argparse
import difflib
import itertools
import os
import re
import subprocess
import sys
import tempfile
from collections.abc import Iterator
from pathlib import Path

ROOT = Path(__file__).resolve().parents[1]
README = ROOT / "README.md"
PAGES = [README, *sorted((ROOT / "docs").rglob("*.md"))]
BLOCK = re.compile(r"^```(?P<kind>\w*)(?: file=(?P<file>\S+))?\n(?P<body>.*?)^```$", re.MULTILINE | re.DOTALL)
COMMAND = re.compile(r"^\$ ((?:.*\\\n)*.*)\n((?:(?!\$ ).*\n)*)", re.MULTILINE)
LINK = re.compile(r'(?:\]\(|src=")(?!https?:)([^)"]+)')
GAP = "..."
STATUS = "echo $?"


def matches(shown: list[str], printed: list[str]) -> bool:
    pattern = "".join(r"(?:.*\n)*?" if line == GAP else re.escape(line) + "\n" for line in shown)
    return re.fullmatch(pattern, "".join(line + "\n" for line in printed)) is not None


def words(lines: list[str]) -> list[str]:
    return re.sub(r"[\d.,]+", "0", " ".join(line or "(empty)" for line in lines)).split()


def refreshed(shown: list[str], printed: list[str]) -> list[str]:
    """Keeps the gaps, and puts in place of each excerpt the printed lines that are most like it, figures aside."""
    result: list[str] = []
    done = 0
    runs = [list(lines) for _, lines in itertools.groupby(shown, key=GAP.__eq__)]
    for index, excerpt in enumerate(runs):
        if excerpt[0] == GAP:
            result.append(GAP)
            continue
        spans = [
            (start, end)
            for start in ([0] if index == 0 else range(done, len(printed)))
            for end in ([len(printed)] if index == len(runs) - 1 else range(start + 1, len(printed) + 1))
            if index in (0, len(runs) - 1) or end - start <= 2 * len(excerpt)
        ]
        likeness = [difflib.SequenceMatcher(None, words(excerpt), words(printed[a:b]), False).ratio() for a, b in spans]
        start, done = spans[likeness.index(max(likeness))] if spans else (done, done)
        result += printed[start:done]
    return result if shown else printed


class Terminal:
    """Runs the blocks of one page, and collects what is wrong with them."""

    def __init__(self, page: Path, folder: Path, ledge: Path, update: bool) -> None:
        self.page, self.folder, self.update = page, folder, update
        self.environment = os.environ | {"PATH": f"{ledge.parent}{os.pathsep}{os.environ['PATH']}"}
        self.status = 0
        self.commands = 0
        self.faults: list[str] = []

    def run_block(self, block: re.Match[str]) -> str:
        if block["file"]:
            (self.folder / block["file"]).write_text(block["body"])
        if block["kind"] == "console":
            return f"```console\n{COMMAND.sub(self.run_command, block['body'])}```"
        if block["kind"] == "sh" and (self.page == README or self.page.parent.name == "tutorials"):
            # The commands that build ledge cannot run inside its tests, so CI must run them.
            script = (ROOT / ".ci/run").read_text().splitlines()
            for command in (line.split("#")[0].strip() for line in block["body"].splitlines()):
                if not any(f"{line} ".startswith(f"{command} ") for line in script):
                    self.faults.append(f"nothing runs `{command}`; put it in a console block, or in .ci/run")
        return block[0]

    def run_command(self, found: re.Match[str]) -> str:
        command, shown = found[1], found[2].splitlines()
        result = subprocess.run(
            ["bash", "-c", f"(exit {self.status}); {command}"],
            cwd=self.folder,
            env=self.environment,
            stdout=subprocess.PIPE,
            stderr=subprocess.STDOUT,
            encoding="utf-8",
            check=False,
        )
        self.commands += 1
        self.status = result.returncode
        printed = [line.rstrip() for line in result.stdout.splitlines()]
        if self.status != 0 and not found.string.startswith(f"$ {STATUS}\n", found.end()):
            self.faults.append(f"`{command}` exits with {self.status}:\n{result.stdout}")
        elif not matches(shown, printed):
            fresh = refreshed(shown, printed)
            change = "\n".join(difflib.unified_diff(shown, fresh, "shown", "printed", lineterm=""))
            if self.update:
                print(f"{self.page.relative_to(ROOT)}: `{command}`; does the text around it still hold?\n{change}")
                return "".join(line + "\n" for line in [f"$ {command}", *fresh])
            self.faults.append(f"`{command}` prints something else; --update takes it over:\n{change}")
        return found[0]


def command_faults(ledge: Path, update: bool) -> Iterator[str]:
    for page in PAGES:
        with tempfile.TemporaryDirectory() as folder:
            terminal = Terminal(page, Path(folder), ledge, update)
            text = BLOCK.sub(terminal.run_block, page.read_text(encoding="utf-8"))
        if update:
            page.write_text(text, encoding="utf-8")
        if terminal.commands == 0 and (page == README or page.parent.name == "tutorials"):
            terminal.faults.append("it has no console block")
        yield from (f"{page.relative_to(ROOT)}: {fault}" for fault in terminal.faults)


def prose(page: Path) -> str:
    return BLOCK.sub("", page.read_text(encoding="utf-8"))


def anchors(page: Path) -> set[str]:
    """As GitHub makes them from the headings."""
    headings = re.findall(r"^#+ (.*)", prose(page), re.MULTILINE)
    return {re.sub(r"[^\w -]", "", heading.lower()).replace(" ", "-") for heading in headings}


def sources() -> Iterator[Path]:
    for folder, inner, names in os.walk(ROOT):
        inner[:] = [name for name in inner if not re.fullmatch(r"build(-.*)?|node_modules|\.(?!ci$).*", name)]
        suffixes = {
            "",
            ".cmake",
            ".cpp",
            ".def",
            ".hpp",
            ".json",
            ".mjs",
            ".py",
            ".sh",
            ".toml",
            ".ts",
            ".txt",
            ".yaml",
        }
        yield from (path for name in names if (path := Path(folder, name)).suffix in suffixes)


def link_faults() -> Iterator[str]:
    links = [(page, page.parent, link) for page in PAGES for link in LINK.findall(prose(page))]
    linked = {(folder / link.partition("#")[0]).resolve() for _, folder, link in links}
    for path in (ROOT / "docs").rglob("*.*"):
        if path not in linked:
            yield f"{path.relative_to(ROOT)}: no page links to it"
    for source in sources():
        mentions = re.findall(r"(?<![\w/])docs/[\w/-]+\.(?:md|png|svg)(?:#[\w-]+)?", source.read_text(errors="replace"))
        links += [(source, ROOT, link) for link in mentions]
    for source, folder, link in links:
        name, _, anchor = link.partition("#")
        target = folder / name if name else source
        if not target.exists() or (anchor and anchor not in anchors(target)):
            yield f"{source.relative_to(ROOT)}: {link} leads nowhere"


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("check", choices=["commands", "links"])
    parser.add_argument("ledge", type=Path, nargs="?", default=ROOT / "build/ledge")
    parser.add_argument("--update", action="store_true", help="write what the commands print into the pages")
    args = parser.parse_args()
    if args.check == "commands" and not args.ledge.is_file():
        parser.error(f"{args.ledge} is not there; build it first")
    faults = list(link_faults() if args.check == "links" else command_faults(args.ledge.resolve(), args.update))
    for fault in faults:
        print(fault)
    return int(bool(faults))


if __name__ == "__main__":
    sys.exit(main())
