"""Python values as the text and the file contents that ledge reads."""

from __future__ import annotations

import json
import os
from collections.abc import Iterable, Mapping
from typing import Any

from ._errors import InputError


def is_list(value: Any) -> bool:
    return isinstance(value, Iterable) and not isinstance(value, (str, bytes, Mapping, range))


def text(value: Any) -> str:
    if isinstance(value, range):
        if not value:
            raise InputError(f"{value} is empty")
        return f"{min(value[0], value[-1])}:{max(value[0], value[-1])}:{abs(value.step)}"
    if isinstance(value, os.PathLike):
        return os.fsdecode(value)
    if is_list(value):
        return ",".join(map(text, value))
    return "null" if value is None else str(value)


def assignments(values: Mapping[str, Any]) -> list[str]:
    return [f"{key}={text(value)}" for key, value in values.items()]


def as_file(value: bytes | Mapping[str, Any], *, is_model: bool) -> tuple[str, bytes]:
    """The extension and the contents of a file that would hold `value`."""
    if isinstance(value, Mapping):
        # JSON is YAML, and NumPy's numbers and arrays become plain ones.
        document = json.dumps(dict(value), indent=1, ensure_ascii=False, default=lambda array: array.tolist())
        return ".json" if is_model and "model_type" in value else ".yaml", document.encode()
    if not is_model:
        return ".yaml", value
    if value.lstrip().startswith(b"{"):
        return ".json", value
    return ".tflite" if value[4:8] == b"TFL3" else ".onnx", value
