"""The keywords of each command, for type checkers and editors. Each is a flag of `ledge COMMAND --help`."""

from __future__ import annotations

import os
from collections.abc import Iterable, Mapping, Sequence
from typing import Any, Literal, SupportsIndex, TypedDict, Union

from ._inputs import HardwareSource, ModelSource, Source

Path = Union[str, "os.PathLike[str]"]
Engine = Literal["analytic", "systemc"]
Objective = Literal["latency", "energy", "edp", "traffic"]
TensorType = Literal["int4", "int8", "int16", "float8", "float16", "bfloat16", "float32"]
#: One extent, or several: a list, a `range`, or text such as "32:512:8".
Extents = Union[SupportsIndex, str, Iterable[Union[SupportsIndex, str]]]
#: With its unit, as in "20 ms", or a bare number of milliseconds or bytes.
Quantity = Union[str, float]
Texts = Union[str, Iterable[str]]
#: A mapping file, or its list of stages.
MappingSource = Union[Source, Sequence[Mapping[str, Any]]]


class SettingKeywords(TypedDict, total=False):
    set: Mapping[str, Any] | Texts | None
    clock: Texts | None


class HardwareKeywords(SettingKeywords, total=False):
    config: HardwareSource | Iterable[HardwareSource] | None


class ExplainKeywords(HardwareKeywords, total=False):
    input: str | Iterable[Any] | Mapping[str, Any] | None
    width: Extents | None
    height: Extents | None
    size: Extents | None
    batch: Extents | None
    dim: Mapping[str, Extents] | Texts | None
    assume: Mapping[str, str] | Texts | None
    form: Literal["conv", "gemm"] | None
    signature: str | None
    trips: int | None
    weights: TensorType | None
    activations: TensorType | None
    kv_cache: TensorType | None
    assume_quantized: bool
    multiple_subgraphs: bool
    no_fusion: bool
    cut: Texts | None
    engine: Engine | None
    objective: Objective | None


class _LimitKeywords(ExplainKeywords, total=False):
    max_latency: Quantity | None
    max_streamed: Quantity | None
    require_accelerator: bool


class EstimateKeywords(_LimitKeywords, total=False):
    max_file: Quantity | None
    require_likely: bool
    baseline: Source | None
    tolerance: str | None
    mapping: MappingSource | None
    segments: int | None
    layers: bool
    html: Path | None
    emit_mapping: Path | None
    trace: Path | None
    reports: Path | None
    topology: ModelSource | None


class AdviseKeywords(_LimitKeywords, total=False):
    max_file: Quantity | None
    near: int | None
    rates: str | Iterable[float] | None


class FixKeywords(ExplainKeywords, total=False):
    output: Path
    only: Texts | None
    skip: Texts | None


class CompareKeywords(ExplainKeywords, total=False):
    html: Path | None


class SweepKeywords(CompareKeywords, total=False):
    plan: Source | None
    where: Texts | None
    pareto: Texts | None
    rates: str | float | Iterable[float] | None
    shard: str | None
    jobs: int | None
    csv: Path | None
    resume: bool


class CheckKeywords(ExplainKeywords, total=False):
    against: Path | bytes | None
    tolerance: Texts | None


class CalibrateKeywords(HardwareKeywords, total=False):
    output: Path | None
    fit: Texts | None


class ArrayKeywords(HardwareKeywords, total=False):
    vcd: Path | None
