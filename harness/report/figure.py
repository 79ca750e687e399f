"""One chart definition, for the page, for exported files and for notebooks.

Definitions are plain Vega-Lite, because building them through Altair would cost every tournament
more than a second.
"""

from dataclasses import dataclass, field
from typing import Any

import msgspec
import polars as pl

from harness.report.style import CONFIG

Spec = dict[str, Any]

WIDTH, HEIGHT = 420, 270


@dataclass(frozen=True, repr=False)
class Figure:
    """`layout` refers to the frames of `data` by name, and has logarithmic axes.

    `linear` has the encodings that replace those on request. Figures with one `section` and
    `subject` share a place on the page, where a menu offers each `variant`.
    """

    section: str
    subject: str
    variant: str
    layout: Spec
    data: dict[str, pl.DataFrame]
    linear: dict[str, Spec] = field(default_factory=dict)

    def __repr__(self) -> str:
        return f"<Figure of {self.section}: {self.subject} {self.variant}".rstrip() + ">"

    def spec(self, log_x: bool = True, log_y: bool = True) -> Spec:
        """The whole Vega-Lite specification."""
        layout: Spec = {"width": WIDTH, "height": HEIGHT, "config": CONFIG, **self.layout}
        linear = [channel for channel, log in (("x", log_x), ("y", log_y)) if not log]
        chosen = {channel: self.linear[channel] for channel in linear if channel in self.linear}
        layout["encoding"] = layout["encoding"] | chosen
        layout["params"] = [*layout["params"], {"name": "log_y", "value": log_y}]
        layout["datasets"] = {name: frame.to_dicts() for name, frame in self.data.items()}
        # Through JSON, for a copy of its own in which infinities are null, as in the page.
        return msgspec.json.decode(msgspec.json.encode(layout), type=Spec)

    def chart(self, log_x: bool = True, log_y: bool = True) -> Any:
        """As an Altair chart."""
        import altair

        return altair.LayerChart.from_dict(self.spec(log_x, log_y))

    def _repr_mimebundle_(self, include: Any = None, exclude: Any = None) -> Any:
        return self.chart()._repr_mimebundle_(include, exclude)
