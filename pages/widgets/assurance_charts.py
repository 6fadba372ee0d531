"""The Assurance page's charts."""

import plotly.graph_objects as go
import streamlit as st

from pages.widgets.visit import Visit
from services import assurance
from services.evaluation import Bin

_TEAL, _AMBER = "#1f8f9b", "#dd9a3c"  # readable on both themes
_GUIDE = {"dash": "dot", "color": "gray", "width": 1}


def workload(visit: Visit, outlook: assurance.Outlook, budget: float) -> None:
    points = outlook.curve
    common = {
        "x": [point.workload for point in points],
        "customdata": [(point.threshold, point.tally.checked) for point in points],
        "hovertemplate": visit.t(
            "assurance.point", error="%{y:.1%}", threshold="%{customdata[0]:.1%}", count="%{customdata[1]}"
        ),
    }
    seen = [point.tally.wrong / point.tally.checked for point in points]
    bounds = [point.tally.upper_bound() for point in points]
    figure = go.Figure(
        [
            go.Scatter(name=visit.t("assurance.seen"), y=seen, line={"color": _TEAL}, **common),
            go.Scatter(name=visit.t("assurance.upper"), y=bounds, mode="lines", line={"color": _AMBER}, **common),
        ],
        {"yaxis": {"range": [0, min(1, max(2.5 * budget, 1.5 * max(seen), 1.2 * min(bounds)))]}},
    )
    figure.add_hline(budget, line=_GUIDE, annotation_text=visit.t("assurance.budget_line"))
    figure.add_vline(outlook.workload, line=_GUIDE, annotation_text=visit.t("assurance.now"))
    _plot(visit, figure, "workload", "error")


def calibration(visit: Visit, found: assurance.Estimates) -> None:
    def line(name: str, bins: list[Bin], colour: str) -> go.Scatter:
        return go.Scatter(
            name=visit.t(f"assurance.{name}"),
            x=[each.mean_risk for each in bins],
            y=[each.share_wrong for each in bins],
            customdata=[each.rows for each in bins],
            line={"color": colour},
            marker={"size": [min(18, 4 + each.rows**0.5) for each in bins]},
            hovertemplate="%{x:.0%} → %{y:.0%} (n = %{customdata})<extra></extra>",
        )

    lines = [
        line("by_risk", found.risk_calibration, _TEAL),
        line("by_confidence", found.confidence_calibration, _AMBER),
    ]
    figure = go.Figure(lines, {"xaxis": {"range": [0, 1]}, "yaxis": {"range": [-0.05, 1.05]}})
    figure.add_shape(type="line", x0=0, y0=0, x1=1, y1=1, line=_GUIDE)
    _plot(visit, figure, "predicted", "ruled_wrong")


def _plot(visit: Visit, figure: go.Figure, x: str, y: str) -> None:
    figure.update_layout(height=230, margin={"l": 0, "r": 0, "t": 8, "b": 0}, showlegend=True)
    figure.update_layout(legend={"orientation": "h", "x": 1, "xanchor": "right", "y": 1.2})
    figure.update_xaxes(title=visit.t(f"assurance.{x}"), tickformat=".0%")
    figure.update_yaxes(title=visit.t(f"assurance.{y}"), tickformat=".0%")
    st.plotly_chart(figure, key=x, config={"displayModeBar": False})
