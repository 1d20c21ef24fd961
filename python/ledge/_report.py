"""A command's result."""

from __future__ import annotations

from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    import pandas


class Report(dict[str, Any]):
    """The command's JSON."""

    def __init__(self, document: dict[str, Any], main_table: str) -> None:
        super().__init__(document)
        self._main_table = main_table

    def to_pandas(self, table: str | None = None) -> pandas.DataFrame:
        """One of the report's lists, with a column for each key, as in `latency_ms.steady`."""
        import pandas

        return pandas.json_normalize(self[table or self._main_table])
