"""The extension point for whatever watches a run."""

from typing import Any


class Callback:
    """Override any of these. Under torchrun they are called on every rank."""

    def on_start(self, trainer: Any) -> None:
        """Before the first update, and again when the run resumes."""

    def on_update(self, trainer: Any, row: dict[str, float]) -> None:
        """After each update. Numbers that it adds to `row` are logged."""

    def on_end(self, trainer: Any) -> None:
        """After the last update."""
