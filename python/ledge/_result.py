"""One model at one size on one hardware, with typed figures."""

from __future__ import annotations

import json
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Literal

from . import _core
from ._errors import InputError, warn
from ._inputs import Hardware, HardwareSource, Model, ModelSource
from ._keywords import Engine, Objective, TensorType
from ._report import Report


@dataclass(frozen=True)
class Totals:
    """The figures of one inference. Energy and area are 0 where the hardware does not model them."""

    macs: int
    accelerator_operators: int
    host_operators: int
    cached_parameter_bytes: int
    streamed_parameter_bytes: int
    instruction_bytes: int
    spill_bytes: int
    off_chip_bytes: int
    compiled_file_bytes: int
    compute_cycles: int
    total_cycles: int
    first_latency_ms: float
    steady_latency_ms: float
    energy_pj: float
    area_mm2: float
    utilisation: float
    compiles: Literal["likely", "at_risk", "fails"]


@dataclass(frozen=True)
class Layer:
    """One operator of the model. `host_reason` is the rule that keeps it off the accelerator, or empty."""

    name: str
    op: str
    output_shape: tuple[int, ...]
    on_host: bool
    host_reason: str
    cycles: int
    latency_ms: float
    cached_parameter_bytes: int
    streamed_parameter_bytes: int
    instruction_bytes: int
    spill_bytes: int


@dataclass(frozen=True)
class Decision:
    """One choice of the compiler, with the two numbers that it compared. No evidence confirms an `assumed` one."""

    layer: str
    rule: str
    tensor: str
    needed: int
    available: int
    assumed: bool
    message: str


class Result:
    """What `evaluate` returns. All but `totals` is worked out when it is asked for."""

    def __init__(self, handle: _core.Result) -> None:
        self._handle = handle
        self.totals = Totals(**handle.totals())

    @cached_property
    def layers(self) -> list[Layer]:
        return [Layer(**fields) for fields in self._handle.layers()]

    @cached_property
    def decisions(self) -> list[Decision]:
        return [Decision(**fields) for fields in self._handle.decisions()]

    @property
    def assumptions(self) -> list[str]:
        """A sentence for each shape that was guessed, and for each rule that was applied without evidence."""
        return self._handle.assumptions()

    @property
    def warnings(self) -> list[str]:
        """Those of the hardware, of options that have no effect on it, and of the model."""
        return self._handle.warnings()

    def report(self) -> Report:
        """What `estimate` returns for this point."""
        return Report(json.loads(self._handle.json()), "layers")

    def __repr__(self) -> str:
        return f"<ledge.Result {self.totals}>"


def evaluate(
    model: ModelSource,
    config: HardwareSource = "coral-usb",
    *,
    width: int | None = None,
    height: int | None = None,
    size: int | None = None,
    batch: int | None = None,
    dim: Mapping[str, int] | None = None,
    input: Sequence[int] | Mapping[str, Sequence[int]] | None = None,
    engine: Engine = "analytic",
    objective: Objective = "latency",
    multiple_subgraphs: bool = False,
    assume_quantized: bool = False,
    no_fusion: bool = False,
    cut: str | Sequence[str] = (),
    weights: TensorType | None = None,
    activations: TensorType | None = None,
    kv_cache: TensorType | None = None,
) -> Result:
    """Sizes, compiles and times a model. Given a `Model` and a `Hardware`, it reads and parses nothing."""
    if size is not None:
        if width is not None or height is not None:
            raise InputError("size sets both sides; drop it, or width and height")
        width = height = size
    shapes = {} if input is None else dict(input) if isinstance(input, Mapping) else {"": input}
    loaded = model if isinstance(model, Model) else Model(model)
    hardware = config if isinstance(config, Hardware) else Hardware(config)
    options = _core.Options(
        engine, objective, multiple_subgraphs, assume_quantized, no_fusion, [cut] if isinstance(cut, str) else cut
    )
    types = weights or "", activations or "", kv_cache or ""
    handle = _core.evaluate(
        loaded._handle,
        hardware._handle,
        _core.Size(width, height, batch, dict(dim or {}), shapes),
        options.types(*types) if any(types) else options,
    )
    if objective != "latency" or multiple_subgraphs or no_fusion or any(types):
        # The inputs gave their own warnings when they were loaded.
        known = hardware.warnings + loaded.warnings
        warn(warning for warning in handle.warnings() if warning not in known)
    return Result(handle)
