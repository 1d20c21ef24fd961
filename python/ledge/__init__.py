"""Predicts what a neural network costs on an accelerator, and says why.

Load a `Model` and a `Hardware` once, and `evaluate` them at any size for typed figures.

Every command is also a function of its name, which runs in this process and returns its JSON. Keywords are the
command's flags: `width=801`, `config="coral-pcie"`, `multiple_subgraphs=True`, `set={"clock": "250 MHz"}`. A list gives
a flag several values, and a `range` is a sweep's axis.
"""

from . import _libraries  # noqa: F401  # Before anything that imports _core.
from ._commands import (
    advise,
    calibrate,
    check,
    compare,
    config_show,
    estimate,
    explain,
    fix,
    import_timeloop,
    merge,
    schedule,
    schema,
    sweep,
)

# These three stay out of `__all__`, where `from ledge import *` would have them hide Python's own.
from ._commands import array as array
from ._commands import inspect as inspect
from ._commands import list as list
from ._errors import Error, InputError
from ._inputs import Hardware, Model, Source
from ._report import Report
from ._result import Decision, Layer, Result, Totals, evaluate

__all__ = [
    "Decision",
    "Error",
    "Hardware",
    "InputError",
    "Layer",
    "Model",
    "Report",
    "Result",
    "Source",
    "Totals",
    "advise",
    "calibrate",
    "check",
    "compare",
    "config_show",
    "estimate",
    "evaluate",
    "explain",
    "fix",
    "import_timeloop",
    "merge",
    "schedule",
    "schema",
    "sweep",
]
