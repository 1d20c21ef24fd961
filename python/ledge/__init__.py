"""Predicts what a neural network costs on an accelerator, and says why.

Each function runs the command of its name in this process and returns its JSON. Keywords are the command's flags:
`width=801`, `config="coral-pcie"`, `multiple_subgraphs=True`, `set={"clock": "250 MHz"}`. A list gives a flag several
values, and a `range` is a sweep's axis.
"""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from typing import Any

from ._command import Error, InputError, Source, call
from ._report import Report

__all__ = ["Error", "InputError", "Report", "Source", "check", "compare", "estimate", "explain", "sweep"]


def estimate(model: Source, **flags: Any) -> Report:
    """Memory, placement and latency at one size. Its table is `layers`."""
    return Report(call("estimate", [model], flags), "layers")


def sweep(*models: Source, **flags: Any) -> Report:
    """Many sizes and configs, with their cliffs. Its table is `points`."""
    return Report(call("sweep", models, flags), "points")


def explain(*models: Source, **flags: Any) -> Report:
    """Why two sizes, configs or models differ, as in `explain(model, width=[800, 801])`. Its table is `causes`."""
    return Report(call("explain", models, flags), "causes")


def compare(*models: Source, **flags: Any) -> Report:
    """Models and configs side by side. Its table is `points`."""
    return Report(call("compare", models, flags), "points")


def check(model: Source, mapping: Source | Sequence[Mapping[str, Any]] | None = None, **flags: Any) -> Report:
    """Whether a mapping, or a list of its stages, is legal. A broken one is a result. Its table is `violations`."""
    stages = {"stages": mapping} if isinstance(mapping, (list, tuple)) else mapping
    return Report(call("check", [model], {"mapping": stages, **flags}), "violations")
