#!/usr/bin/env python3
"""Runs sweeps/examples/design_study.yaml, a larger form of the study in docs/tutorials/design-study.md.

It prints the design with the least load within each area, and the designs that other purposes would choose.
"""

import argparse
import json
import subprocess
from operator import itemgetter
from pathlib import Path
from typing import Any

PLAN = Path(__file__).parent.parent / "sweeps/examples/design_study.yaml"
AREAS_MM2 = (2.5, 3, 4, 5, 6, 7, 8)
CHOSEN_MM2 = 6


def describe(sweep: Any, design: Any) -> str:
    keys = sweep["points"][design["points"][0]]["set"]
    array = f"{keys['array.rows']} × {keys['array.columns']}"
    return f"{array} | {keys['memories.scratchpad.size']} | {keys['link.bandwidth']}"


def figures(design: Any) -> str:
    return f"{design['area_mm2']:.2f} | {design['load']:.1%} | {design['power_mw']:.0f}"


def latencies_ms(sweep: Any, design: Any) -> list[float]:
    return [sweep["points"][point]["latency_ms"]["steady"] for point in design["points"]]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("ledge")
    sweep = json.loads(subprocess.check_output([parser.parse_args().ledge, "sweep", f"--plan={PLAN}", "--json"]))
    designs = sweep["designs"]
    feasible = [design for design in designs if design["feasible"]]
    front = [design for design in designs if design["on_front"]]
    models = [sweep["points"][point]["model"] for point in designs[0]["points"]]
    print(f"{len(designs)} designs, {len(feasible)} feasible, {len(front)} on the front\n")

    columns = "array | scratchpad | bandwidth | mm2 | load | mW"
    print(f"| within, mm2 | {columns} |\n|{'--:|' * 7}")
    for limit in AREAS_MM2:
        if fitting := [design for design in front if design["area_mm2"] <= limit]:
            design = min(fitting, key=itemgetter("load"))
            print(f"| {limit} | {describe(sweep, design)} | {figures(design)} |")

    within = [design for design in feasible if design["area_mm2"] <= CHOSEN_MM2]
    choices = {"the least load": min(within, key=itemgetter("load"))}
    choices["the least power"] = min(within, key=itemgetter("power_mw"))
    for index, model in enumerate(models):
        times = [latencies_ms(sweep, design)[index] for design in within]
        choices[f"`{model}` alone"] = within[times.index(min(times))]
    print(f"\n| chosen for | {columns} | {' | '.join(f'`{model}`, ms' for model in models)} |\n|---|{'--:|' * 9}")
    for purpose, design in choices.items():
        each_model = " | ".join(f"{ms:.2f}" for ms in latencies_ms(sweep, design))
        print(f"| {purpose} | {describe(sweep, design)} | {figures(design)} | {each_model} |")


if __name__ == "__main__":
    main()
