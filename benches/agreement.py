"""Estimates beside their references: as a table of errors, and as a plot."""

import math
import statistics
from collections.abc import Sequence
from dataclasses import dataclass, field
from html import escape

COLOURS = ["#0072b2", "#d55e00", "#009e73", "#cc79a7"]
SIDE, MARGIN, COLUMNS = 260, 64, 3


@dataclass(frozen=True)
class Limits:
    """The target for the error, |estimate / reference - 1|. The default is no target."""

    median: float = math.inf
    mean: float = math.inf
    ninetieth: float = math.inf
    within_a_tenth: float = 0
    largest: float = math.inf


@dataclass
class Series:
    name: str
    limits: Limits = Limits()
    # Each is a reference and its estimate.
    pairs: list[tuple[float, float]] = field(default_factory=list)

    def add(self, reference: float, estimate: float) -> None:
        """A reference of 0 counts only if the estimate differs, and then as an error of 100%."""
        if reference or estimate:
            self.pairs.append((reference, estimate))

    def measured(self) -> Limits:
        errors = [abs(ours / theirs - 1) if theirs else 1 for theirs, ours in self.pairs]
        return Limits(
            statistics.median(errors),
            statistics.fmean(errors),
            statistics.quantiles(errors, n=10, method="inclusive")[-1],
            statistics.fmean(error <= 0.1 for error in errors),
            max(errors),
        )

    def meets_its_limits(self) -> bool:
        found, most = self.measured(), self.limits
        return (
            found.median <= most.median
            and found.mean <= most.mean
            and found.ninetieth <= most.ninetieth
            and found.within_a_tenth >= most.within_a_tenth
            and found.largest <= most.largest
        )


@dataclass
class Panel:
    title: str
    reference: str
    series: list[Series]


def table(panels: Sequence[Panel]) -> str:
    lines = [
        "| what | on | cases | median | mean | 90th percentile | within 10% | target |",
        "|---|---|--:|--:|--:|--:|--:|---|",
    ]
    for panel in panels:
        for series in panel.series:
            found = series.measured()
            figures = [found.median, found.mean, found.ninetieth, found.within_a_tenth]
            verdict = "met" if series.meets_its_limits() else "MISSED"
            cells = [panel.title, series.name, str(len(series.pairs))]
            cells += [f"{figure:.1%}" for figure in figures]
            cells.append("none" if series.limits == Limits() else verdict)
            lines.append(f"| {' | '.join(cells)} |")
    return "\n".join(lines)


def plot(panels: Sequence[Panel]) -> str:
    """An SVG with a square of logarithmic axes for each panel."""
    step = SIDE + MARGIN + 24
    width = step * min(len(panels), COLUMNS)
    height = step * math.ceil(len(panels) / COLUMNS) + 24
    parts = [
        f'<svg xmlns="http://www.w3.org/2000/svg" viewBox="0 0 {width} {height}" width="{width}" '
        'font-family="sans-serif" font-size="11">',
        '<rect width="100%" height="100%" fill="white"/>',
    ]
    for index, panel in enumerate(panels):
        row, column = divmod(index, COLUMNS)
        corner = f"translate({column * step + MARGIN} {row * step + 36})"
        parts += [f'<g transform="{corner}">', *draw(panel), "</g>"]
    note = "The references are vendors' models, not silicon, unless an axis says so. Band: 10%."
    return "\n".join([*parts, label(MARGIN, height - 12, note, "start"), "</svg>\n"])


def draw(panel: Panel) -> list[str]:
    values = [value for series in panel.series for pair in series.pairs for value in pair if value]
    low = math.floor(math.log10(min(values)))
    decades = max(math.ceil(math.log10(max(values))) - low, 1)

    def place(value: float) -> int:
        return round(SIDE * (math.log10(value) - low) / decades)

    band = SIDE * math.log10(1.1) / decades * math.sqrt(2)
    parts = [
        f'<text y="-10" font-size="13" font-weight="bold">{escape(panel.title)}</text>',
        label(SIDE / 2, SIDE + 32, panel.reference),
        f'<g transform="rotate(-90)">{label(-SIDE / 2, -38, "estimate")}</g>',
    ]
    for power in range(low, low + decades + 1):
        at = place(10**power)
        parts.append(f'<path d="M{at} 0V{SIDE}M0 {SIDE - at}H{SIDE}" stroke="#ddd"/>')
        parts.append(label(at, SIDE + 15, f"1e{power}"))
        parts.append(label(-5, SIDE - at + 4, f"1e{power}", "end"))
    parts.append(f'<path d="M0 {SIDE}L{SIDE} 0" stroke="#bbb" stroke-width="{band:.1f}"/>')
    for index, series in enumerate(panel.series):
        colour = COLOURS[index % len(COLOURS)]
        points = sorted({(place(x), SIDE - place(y)) for x, y in series.pairs if x and y})
        dots = "".join(f"M{x} {y}h0" for x, y in points)
        style = f'stroke="{colour}" stroke-width="2.5" stroke-linecap="round" opacity="0.6"'
        parts.append(f'<path d="{dots}" {style}/>')
        key = f"{series.name}: median {series.measured().median:.1%}"
        parts.append(f'<g fill="{colour}">{label(6, 16 + 14 * index, key, "start")}</g>')
    return parts


def label(x: float, y: float, text: str, anchor: str = "middle") -> str:
    return f'<text x="{x}" y="{y}" text-anchor="{anchor}">{escape(text)}</text>'
