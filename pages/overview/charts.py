"""The Overview's charts. Plotly reads a little HTML in any text, so users' text goes through `text`."""

import datetime as dt
import html
from collections.abc import Callable, Mapping, Sequence
from itertools import groupby

import plotly.graph_objects as go
import streamlit as st

from pages.overview.scope import Scope
from pages.widgets import filters
from pages.widgets.palette import COLOURS, GREY, GUIDE
from pages.widgets.visit import Visit
from services.checking import scorecard
from services.reports import rates
from services.reports.changes import Change
from services.reports.periods import Period
from services.reports.rates import Rate, Sums

MOST_BARS = 10


def text(words: str, most: int = 1000) -> str:
    return html.escape(words if len(words) <= most else words[: most - 1] + "…", quote=False)


def name_of(visit: Visit, measure: str) -> str:
    return visit.t(f"dimension_name.{measure}" if measure in scorecard.DIMENSIONS else f"measure.{measure}")


def scaled(measure: str, ratio: float) -> float:
    """The dimensions are out of ten, as on the review screen. The rest are percentages."""
    return scorecard.out_of_ten(measure, ratio) if measure in scorecard.DIMENSIONS else 100 * ratio


def figure_of(measure: str, ratio: float) -> str:
    return f"{scaled(measure, ratio):.1f}" + ("" if measure in scorecard.DIMENSIONS else "%")


def described(visit: Visit, measure: str, rate: Rate | None) -> str:
    if not rate:
        return visit.t("counts.none")
    low, high = (figure_of(measure, end) for end in sorted(rate.interval, key=lambda end: scaled(measure, end)))
    return visit.t("overview.rate", value=figure_of(measure, rate.value), low=low, high=high, count=rate.whole)


def age(visit: Visit, length: dt.timedelta) -> str:
    minutes = int(length.total_seconds() // 60)
    unit, size = ("days", 1440) if minutes >= 2880 else ("hours", 60) if minutes >= 120 else ("minutes", 1)
    return visit.t(f"overview.{unit}", count=minutes // size)


def over_time(
    scope: Scope,
    measure: str,
    by_slice: Mapping[str, Sequence[Sums]],
    *,
    height: int,
    threshold: float | None = None,
    marks: Sequence[Change] = (),
    names_marks: bool = False,
) -> None:
    """A line for each slice, in a band that is wide where there were few drafts. A click opens a point's items."""
    visit, steps, figure = scope.visit, scope.steps, go.Figure()
    points: list[tuple[str, list[Period]]] = []
    for colour, (name, sums) in zip(COLOURS, by_slice.items(), strict=False):
        found = [(step, rate) for step, each in zip(steps, sums, strict=True) if (rate := rates.rate(each, measure))]
        days, label = [step.first for step, _ in found], text(filters.slice_value(visit, name), 40)
        low, high = ([scaled(measure, rate.interval[end]) for _, rate in found] for end in (0, 1))
        band = {"fill": "toself", "fillcolor": colour, "opacity": 0.14, "hoverinfo": "skip", "showlegend": False}
        figure.add_scatter(
            x=days + days[::-1], y=low + high[::-1], mode="lines", line={"width": 0}, legendgroup=name, **band
        )
        figure.add_scatter(
            x=days,
            y=[scaled(measure, rate.value) for _, rate in found],
            hovertext=[f"{label}, {_days(step)}<br>{described(visit, measure, rate)}" for step, rate in found],
            hoverinfo="text",
            mode="lines+markers",
            name=label,
            legendgroup=name,
            line={"color": colour, "width": 2},
            marker={"size": 6 if height > 150 else 4},
            cliponaxis=False,
        )
        points.append((name, [step for step, _ in found]))
    shapes = _marks(scope, figure, marks, names_marks)
    if threshold is not None:
        level = scaled(measure, threshold)
        shapes.append({"xref": "paper", "x0": 0, "x1": 1, "y0": level, "y1": level})
    is_score = measure in scorecard.DIMENSIONS
    figure.update_layout(
        shapes=[shape | {"type": "line", "line": GUIDE} for shape in shapes],
        showlegend=len(by_slice) > 1,
        yaxis={"range": [0, 10.3]} if is_score else {"rangemode": "tozero", "ticksuffix": "%"},
    )
    _time_axis(figure, steps, 5 if height > 150 else 3)
    if (clicked := _plot(figure, f"line-{measure}", height)) and clicked[0] < 2 * len(points) and clicked[0] % 2:
        name, periods = points[clicked[0] // 2]
        scope.open_items(periods[clicked[1]], name, measure=measure)


def columns(scope: Scope, key: str, by_name: Mapping[str, Sequence[float]], height: int, mode: str = "group") -> None:
    steps = scope.steps
    bars = [
        go.Bar(name=text(name, 40), x=[step.first for step in steps], y=list(values))
        for name, values in by_name.items()
    ]
    figure = go.Figure(bars, {"barmode": mode, "hovermode": "x unified", "showlegend": True})
    _time_axis(figure, steps)
    _plot(figure, key, height, is_clickable=False)


def ranked(
    key: str, counts: Mapping[str, float], label: Callable[[str], str] = str, *, is_clickable: bool = True
) -> str | None:
    """A bar for each count, in the order given. Gives the one that was clicked."""
    names = list(counts)[:MOST_BARS]
    bar = go.Bar(
        x=[counts[name] for name in names],
        text=[f"{counts[name]:,.0f}" for name in names],
        hovertext=[text(label(name)) for name in names],
        textposition="auto",
    )
    return _horizontal(key, bar, names, label, {"visible": False}, is_clickable)


def ranked_rates(visit: Visit, measure: str, by_slice: Mapping[str, Rate], lines: Sequence[str]) -> str | None:
    """A slice that is among the lines beside it has that line's colour."""
    names = list(by_slice)[:MOST_BARS]
    values = [scaled(measure, by_slice[name].value) for name in names]
    ends = [sorted(scaled(measure, end) for end in by_slice[name].interval) for name in names]
    whiskers = {
        "array": [high - value for value, (_, high) in zip(values, ends, strict=True)],
        "arrayminus": [value - low for value, (low, _) in zip(values, ends, strict=True)],
    }
    hover = [described(visit, measure, by_slice[name]) for name in names]
    colours = [COLOURS[lines.index(name)] if name in lines else GREY for name in names]
    bar = go.Bar(x=values, error_x=whiskers | {"color": GREY, "thickness": 1}, hovertext=hover, marker_color=colours)
    axis = {"ticksuffix": "" if measure in scorecard.DIMENSIONS else "%"}
    return _horizontal("rates", bar, names, lambda name: filters.slice_value(visit, name), axis, True)


def _horizontal(
    key: str, bar: go.Bar, names: list[str], label: Callable[[str], str], axis: Mapping[str, object], is_clickable: bool
) -> str | None:
    places = list(range(len(names)))
    bar.update(y=places, orientation="h", hoverinfo="text")
    ticks = {"tickvals": places, "ticktext": [text(label(name), 28) for name in names], "showgrid": False}
    figure = go.Figure(bar, {"xaxis": axis, "yaxis": ticks | {"autorange": "reversed", "zeroline": False}})
    clicked = _plot(
        figure, f"bars-{key}", (24 if axis.get("visible") is False else 70) + 26 * len(names), is_clickable=is_clickable
    )
    return names[clicked[1]] if clicked else None


def _days(step: Period) -> str:
    return str(step.first) if step.days == 1 else f"{step.first} – {step.last}"


def _marks(scope: Scope, figure: go.Figure, marks: Sequence[Change], is_named: bool) -> list[dict[str, object]]:
    visit, firsts = scope.visit, [step.first for step in scope.steps]

    def step_of(mark: Change) -> dt.date:
        return max(first for first in firsts if first <= mark.at.astimezone(visit.zone).date())

    by_step = {day: list(group) for day, group in groupby(marks, step_of)}
    for before, (day, group) in zip([None, *by_step], by_step.items(), strict=False):
        # A name stands to the left of its line, so of several close together the first keeps its name.
        has_room = (day - (before or firsts[0])).days * 5 >= scope.period.days
        words = [text(visit.t(f"change.{mark.kind}", name=mark.name), 60) for mark in group]
        name = words[0] + (f" +{len(words) - 1}" if words[1:] else "") if is_named and has_room else ""
        place = {"x": day, "y": 1, "yref": "paper", "yanchor": "bottom", "xanchor": "right", "xshift": 7}
        hover, font = "<br>".join(words[:10]), {"size": 12, "color": GREY}
        figure.add_annotation(place, text=f"{name} ▼".lstrip(), hovertext=hover, font=font, showarrow=False)
    return [{"yref": "paper", "y0": 0, "y1": 1, "x0": day, "x1": day} for day in by_step]


def _time_axis(figure: go.Figure, steps: list[Period], most_ticks: int = 5) -> None:
    margin = dt.timedelta(days=max(step.days for step in steps) * 0.6)
    first, last = (dt.datetime.combine(step.first, dt.time()) for step in (steps[0], steps[-1]))
    ticks = [step.first for step in steps[:: -(-len(steps) // most_ticks)]]
    axis = {"range": [first - margin, last + margin], "tickvals": ticks, "tickangle": 0}
    figure.update_xaxes(axis, type="date", tickformat="%m-%d", hoverformat="%Y-%m-%d")


def _plot(figure: go.Figure, key: str, height: int, *, is_clickable: bool = True) -> tuple[int, int] | None:
    """Gives the trace and the point that were clicked."""
    legend = {"orientation": "h", "x": 0, "y": 1.06, "yanchor": "bottom", "traceorder": "normal"}
    figure.update_layout(colorway=COLOURS, margin={"l": 0, "r": 4, "t": 18, "b": 0}, legend=legend)
    figure.update_layout(xaxis={"fixedrange": True, "automargin": True}, yaxis={"fixedrange": True})
    config = {"displayModeBar": False}
    if not is_clickable:
        st.plotly_chart(figure, key=key, height=height, config=config)
        return None
    chart = st.plotly_chart(figure, key=key, height=height, config=config, on_select="rerun", selection_mode="points")
    return next(((point["curve_number"], point["point_index"]) for point in chart["selection"]["points"]), None)
