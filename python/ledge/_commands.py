"""One function for each command."""

from __future__ import annotations

import builtins
import json
import os
from collections.abc import Iterable, Mapping, Sequence
from typing import TYPE_CHECKING, Any, Literal, overload

from . import _core
from . import _keywords as types
from ._call import Rows, call
from ._inputs import HardwareSource, ModelSource
from ._report import Report

if TYPE_CHECKING:
    from typing_extensions import Unpack


def _report(document: bytes, *tables: str) -> Report:
    """Its main table is the first of `tables` that it has."""
    content = json.loads(document)
    return Report(content, next((table for table in tables if table in content), tables[0]))


def estimate(model: ModelSource, *more: ModelSource, **flags: Unpack[types.EstimateKeywords]) -> Report:
    """Memory, placement and latency at one size. Its table is `layers`. Several models are co-compiled."""
    return _report(call("estimate", {"model": [model, *more], **flags}), "layers", "models", "segments")


def sweep(*models: ModelSource, **flags: Unpack[types.SweepKeywords]) -> Report:
    """Many sizes and configs, with their cliffs. Its table is `points`."""
    return _report(call("sweep", {"model": models, **flags}), "points")


def explain(*models: ModelSource, **flags: Unpack[types.ExplainKeywords]) -> Report:
    """Why two sizes, configs or models differ, as in `explain(model, width=[800, 801])`. Its table is `causes`."""
    return _report(call("explain", {"model": models, **flags}), "causes")


def compare(*models: ModelSource, **flags: Unpack[types.CompareKeywords]) -> Report:
    """Models and configs side by side. Its table is `points`."""
    return _report(call("compare", {"model": models, **flags}), "points")


def advise(*models: ModelSource, **flags: Unpack[types.AdviseKeywords]) -> Report:
    """What keeps a model slow, and what helps. Its table is `changes`; for several models, their `orders`."""
    return _report(call("advise", {"model": models, **flags}, failure_is_result=True), "changes", "orders")


def fix(model: types.Path | bytes, **flags: Unpack[types.FixKeywords]) -> Report:
    """Writes a TFLite model to `output`, with the changes that help and need no retraining. Its table is `changes`."""
    return _report(call("fix", {"model": [model], **flags}), "changes")


def check(
    model: ModelSource, mapping: types.MappingSource | None = None, **flags: Unpack[types.CheckKeywords]
) -> Report:
    """Whether a mapping is legal (table `violations`), or a prediction holds `against` a compiled file (`figures`)."""
    document = call("check", {"model": [model], "mapping": mapping, **flags}, failure_is_result=True)
    return _report(document, "violations", "figures")


def schedule(
    model: ModelSource, mapping: types.MappingSource | None = None, **flags: Unpack[types.ExplainKeywords]
) -> str:
    """The compiled program as loop nests, with its buffers and transfers."""
    return call("schedule", {"model": [model], "mapping": mapping, **flags}).decode(errors="replace")


def inspect(file: types.Path | bytes, **flags: Unpack[types.HardwareKeywords]) -> Report:
    """What the vendor's compiler decided in an `_edgetpu.tflite` file. Its table is `subgraphs`."""
    return _report(call("inspect", {"file": [file], **flags}), "subgraphs")


def calibrate(table: types.Path | Iterable[Mapping[str, Any]], **flags: Unpack[types.CalibrateKeywords]) -> Report:
    """Fits hardware to a CSV file of timed models or layers, or to its rows. Its table is `rows`."""
    source = table if isinstance(table, (str, os.PathLike)) else Rows(table)
    return _report(call("calibrate", {"table": [source], **flags}), "rows")


def array(product: str | Sequence[int], **flags: Unpack[types.ArrayKeywords]) -> dict[str, Any]:
    """Multiplies M x K by K x N on a clocked array of PEs, as in `array((6, 10, 7))`, and checks cycles and results."""
    return dict(json.loads(call("array", {"product": [product], **flags}, failure_is_result=True)))


def merge(*shards: types.Path, csv: types.Path) -> int:
    """Joins the CSV files of a sweep's shards into `csv`, and returns the number of rows."""
    return int(call("merge", {"shards": shards, "csv": csv}))


def import_timeloop(*files: types.Path, output: types.Path) -> dict[str, Any]:
    """Writes Timeloop's files as ledge's. Returns the paths `hardware`, `model` and `mapping`, or None, and `notes`."""
    return dict(json.loads(call("import", {"tool": "timeloop", "files": files, "output": output})))


def config_show(config: HardwareSource | None = None, **flags: Unpack[types.SettingKeywords]) -> str:
    """A hardware file that holds every key, each with its meaning."""
    return call("config_show", {"config": config, **flags}).decode(errors="replace")


def schema(format: Literal["hardware", "model", "mapping", "sweep"]) -> dict[str, Any]:
    """The JSON Schema of a YAML format."""
    return dict(json.loads(call("schema", {"format": format})))


@overload
def list() -> dict[str, builtins.list[str]]: ...
@overload
def list(name: str) -> str: ...
def list(name: str | None = None) -> dict[str, builtins.list[str]] | str:
    """The names of the built-in `presets` and `examples`; or the YAML of one."""
    if name is None:
        return {"presets": _core.presets(), "examples": _core.examples()}
    return call("list", {"name": name}).decode()
