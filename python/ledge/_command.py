"""Turns Python values into a command's arguments, and its outcome into a result or an exception."""

from __future__ import annotations

import json
import os
import tempfile
import warnings
from collections.abc import Iterable, Iterator, Mapping, Sequence
from pathlib import Path
from typing import Any, Union

from . import _core

#: A path, the name of an example or preset, what a YAML file would hold, or the bytes of a TFLite or ONNX model.
Source = Union[str, "os.PathLike[str]", Mapping[str, Any], bytes]

_CHECK_FAILED = 1
_BAD_INPUT = 2


class Error(Exception):
    """ledge could not finish, or a gate such as `max_latency` was broken."""


class InputError(Error, ValueError):
    """Bad input. The message names the file, the place and the remedy."""


def _is_list(value: Any) -> bool:
    return isinstance(value, Iterable) and not isinstance(value, (str, bytes, Mapping, range))


def _text(value: Any) -> str:
    if isinstance(value, range):
        if not value:
            raise InputError(f"{value} is empty")
        return f"{min(value[0], value[-1])}:{max(value[0], value[-1])}:{abs(value.step)}"
    return ",".join(map(_text, value)) if _is_list(value) else str(value)


class _Arguments:
    """What is held in memory goes to the command as files in `folder`."""

    def __init__(self, folder: Path) -> None:
        self._folder = folder
        self._uses: dict[str, int] = {}

    def source(self, role: str, value: Any) -> str:
        if isinstance(value, bytes):
            content, suffix = value, ".tflite" if value[4:8] == b"TFL3" else ".onnx"
        elif isinstance(value, Mapping):
            # JSON is YAML, and NumPy's numbers and arrays become plain ones.
            text = json.dumps(dict(value), indent=1, ensure_ascii=False, default=lambda array: array.tolist())
            content, suffix = text.encode(), ".yaml"
        else:
            return os.fsdecode(value) if isinstance(value, os.PathLike) else _text(value)
        use = self._uses[role] = self._uses.get(role, 0) + 1
        path = self._folder / f"{role}{use if use > 1 else ''}{suffix}"
        path.write_bytes(content)
        return str(path)

    def flag(self, name: str, value: Any) -> Iterator[str]:
        flag = "--" + name.replace("_", "-")
        if value is True:
            yield flag
        elif name in ("set", "dim", "input", "assume") and isinstance(value, Mapping):
            yield from (f"{flag}={key}={_text(item)}" for key, item in value.items())
        elif name == "input" and _is_list(value) and not any(isinstance(v, str) or _is_list(v) for v in value):
            yield f"{flag}={_text(value)}"
        elif value is not None and value is not False:
            yield from (f"{flag}={self.source(name, item)}" for item in (value if _is_list(value) else [value]))


def call(command: str, models: Sequence[Source], flags: Mapping[str, Any]) -> dict[str, Any]:
    with tempfile.TemporaryDirectory() as folder:
        arguments = _Arguments(Path(folder))
        line = [command, *(arguments.source("model", model) for model in models), "--json"]
        for name, value in flags.items():
            line += arguments.flag(name, value)
        status, out, err = _core.run([os.fsencode(argument) for argument in line])
    prefix = folder + os.sep
    message = err.decode(errors="replace").replace(prefix, "").removeprefix("ledge: ").strip()
    if status == _BAD_INPUT:
        raise InputError(message)
    if status != 0 and (status, command) != (_CHECK_FAILED, "check"):
        raise Error(message)
    for warning in message.splitlines() if status == 0 else []:
        warnings.warn(warning, stacklevel=3)
    return dict(json.loads(out.replace(json.dumps(prefix, ensure_ascii=False)[1:-1].encode(), b"")))
