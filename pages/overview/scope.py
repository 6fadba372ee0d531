"""The period and slice on view. They live in the URL, so that a view can be shared."""

import datetime as dt
from collections.abc import Callable, Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from typing import Any

import streamlit as st
from streamlit.delta_generator import DeltaGenerator

from pages.widgets import filters
from pages.widgets.visit import Visit
from services.checking.scorecard import DIMENSIONS
from services.core.accounts import Actor
from services.core.errors import ProofdeskError
from services.items import slicing
from services.reports import trends
from services.reports.periods import Period

_QUICK = (7, 30, 90, 365)

# How the list behind a figure is narrowed or ordered.
_LISTS: dict[str, dict[str, str]] = {
    **{name: {"slice": slicing.FAULTED} for name in ("faulted", "claim_faults", "entity_faults")},
    **{name: {"order": name} for name in DIMENSIONS},
    "risk": {"order": "riskiest"},
    "auto": {"route": "auto"},
    "flagged": {"route": "review"},
    "corrected": {"slice": "ruling=correct"},
    "rejected": {"slice": "ruling=reject"},
    "rated_down": {"slice": "feedback=down"},
}


@dataclass(frozen=True, slots=True)
class Scope:
    visit: Visit
    period: Period
    by_week: bool
    slice: str = slicing.EVERYTHING

    @classmethod
    def chosen(cls, visit: Visit, days: int, newest: dt.datetime, place: DeltaGenerator) -> "Scope":
        usual = Period.of_last(days, visit.zone)
        if newest < usual.start:  # an old file should not open on empty charts
            usual = Period.of_last(days, visit.zone, newest.astimezone(visit.zone).date())
        with place:
            period = period_box(visit, "period", usual)
            step = choice(visit, "step", ["day", "week"], lambda name: visit.t(f"step.{name}"), 110)
        return cls(visit, period, step == "week")

    @property
    def steps(self) -> list[Period]:
        return self.period.steps(self.by_week)

    @property
    def asker(self) -> tuple[Actor, str]:
        return self.visit.actor, self.visit.project

    def narrowed(self, name: str = "slice") -> "Scope":
        """With the slice that is chosen in a box drawn here."""
        names = [slicing.EVERYTHING, *(each for listed in trends.slices(*self.asker).values() for each in listed)]
        return replace(
            self, slice=choice(self.visit, name, names, lambda each: filters.slice_label(self.visit, each), 300)
        )

    def items_query(self, period: Period, *names: str, measure: str | None = None) -> dict[str, Any]:
        query = dict(_LISTS.get(measure or "", {}))
        wanted = dict.fromkeys([query.pop("slice", ""), *names, self.slice])
        return query | {
            "slice": [name for name in wanted if name not in ("", slicing.EVERYTHING)],
            "period": str(period),
        }

    def open_items(self, period: Period, *names: str, measure: str | None = None) -> None:
        self.visit.go("items", **self.items_query(period, *names, measure=measure))


def given(name: str, options: Sequence[str]) -> str:
    value = st.query_params.get(name)
    return value if value is not None and value in options else options[0]


def in_url(name: str, value: str) -> dict[str, Any]:
    """A widget's arguments. Streamlit's own binding would put the translated label in the URL."""
    key = f"overview-{name}"
    st.session_state[key] = value

    def to_url() -> None:
        st.query_params[name] = st.session_state[key]

    return {"key": key, "on_change": to_url}


def choice(visit: Visit, name: str, options: Sequence[str], label: Callable[[str], str], width: int) -> str:
    value = given(name, options)
    title = visit.t(f"overview.{name}")
    st.selectbox(title, options, format_func=label, label_visibility="collapsed", width=width, **in_url(name, value))
    return value


def period_box(visit: Visit, name: str, usual: Period) -> Period:
    """Draws a box for a range of days, which the URL keeps under `name`."""
    period = usual
    with suppress(ProofdeskError):
        period = Period.parse(st.query_params.get(name, ""), visit.zone)
    key, today = f"overview-{name}-{period}", dt.datetime.now(visit.zone).date()

    def to_url() -> None:
        if len(days := st.session_state[key]) == 2:
            st.query_params[name] = f"{days[0]}..{days[1]}"
        elif not days:
            st.query_params.pop(name, None)

    st.date_input(
        visit.t("overview.period"),
        (period.first, period.last),
        min(period.first, today - dt.timedelta(4 * 365)),
        max(period.last, today),
        key,
        on_change=to_url,
        format="YYYY-MM-DD",
        label_visibility="collapsed",
        width=250,
        quick_select_options={visit.t("overview.last", count=n): (today - dt.timedelta(n - 1), today) for n in _QUICK},
    )
    return period
