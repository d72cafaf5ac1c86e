"""Plots the solves' speed-ups against the order, from what `scripts/bench --json=FILE` wrote.

Writes solve_over_eigen and solve_over_lapack into a folder. It needs matplotlib.
"""

import argparse
import json
import sys
from dataclasses import dataclass
from pathlib import Path

# The linters' environment does without matplotlib.
import matplotlib  # type: ignore[import-not-found, unused-ignore]
from matplotlib.axes import Axes  # type: ignore[import-not-found, unused-ignore]
from matplotlib.figure import Figure  # type: ignore[import-not-found, unused-ignore]

PEERS = {"eigen": ("eigen_best", "Eigen"), "lapack": ("lapack", "LAPACK")}
TYPES = {
    "float": "float",
    "double": "double",
    "cfloat": "complex float",
    "cdouble": "complex double",
}
# Colours that most colour-blind readers can tell apart, and a shape for those who cannot.
MODES = {"unchecked": ("#d55e00", "s"), "checked": ("#0072b2", "o")}
STYLE = {"font.size": 9, "svg.fonttype": "none", "svg.hashsalt": "pivlet"}


@dataclass(frozen=True)
class Point:
    n: int
    element_type: str
    mode: str
    peer: str
    speed_up: float


def read_points(path: Path) -> list[Point]:
    records = json.loads(path.read_text())
    if any("NOT FOR TIMING" in record["setting"] for record in records):
        raise ValueError("it comes from a quick build, whose timings mean nothing")
    points = [
        Point(record["n"], record["type"], mode, record["column"], record["value"])
        for record in records
        for mode in MODES
        if record["table"] == f"solves_{mode}"
    ]
    if not any(point.peer == column for point in points for column, _ in PEERS.values()):
        raise ValueError("it has no speed-ups of solves in cache")
    return sorted(points, key=lambda point: point.n)


def draw_panel(axes: Axes, points: list[Point]) -> None:
    axes.axhline(1, color="black", linewidth=0.7)
    for mode, (colour, marker) in MODES.items():
        line = [point for point in points if point.mode == mode]
        axes.plot(
            [point.n for point in line],
            [point.speed_up for point in line],
            color=colour,
            marker=marker,
            markersize=2.5,
            linewidth=1.2,
            label=mode,
        )
    axes.set_xscale("log", base=2)
    axes.set_yscale("log", base=2)
    for axis in (axes.xaxis, axes.yaxis):
        axis.set_major_formatter("{x:g}")
    axes.set_xticks([2**power for power in range(2, 10)])
    axes.grid(linewidth=0.3)


def draw(points: list[Point], peer_title: str) -> Figure:
    types = [each for each in TYPES.items() if any(p.element_type == each[0] for p in points)]
    rows = (len(types) + 1) // 2
    figure = Figure(figsize=(7.5, 1 + 2 * rows), layout="constrained")
    panels = figure.subplots(rows, 2, sharex=True, sharey=True).ravel()
    for axes, (element_type, title) in zip(panels, types, strict=False):
        draw_panel(axes, [point for point in points if point.element_type == element_type])
        axes.set_title(title)
    panels[0].legend(frameon=False, fontsize=8)
    figure.supxlabel("order n")
    figure.supylabel(f"speed-up of a solve over {peer_title}")
    return figure


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("results", type=Path)
    parser.add_argument("folder", type=Path)
    parser.add_argument("--format", choices=("svg", "png"), default="svg")
    arguments = parser.parse_args()
    try:
        points = read_points(arguments.results)
    except (OSError, ValueError, KeyError, TypeError) as error:
        print(f"cannot plot {arguments.results}: {error}", file=sys.stderr)
        return 2

    arguments.folder.mkdir(parents=True, exist_ok=True)
    for name, (column, title) in PEERS.items():
        chosen = [point for point in points if point.peer == column]
        if not chosen:
            continue
        path = arguments.folder / f"solve_over_{name}.{arguments.format}"
        with matplotlib.rc_context(STYLE):
            # Without a date, the same figures give the same file.
            draw(chosen, title).savefig(path, metadata={"Date": None})
        print(path)
    return 0


if __name__ == "__main__":
    sys.exit(main())
