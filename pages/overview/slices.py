"""One measure for each model, author, tier, language, source, tag or value of a metadata key."""

import pandas as pd
import streamlit as st

from pages.overview import charts
from pages.overview.scope import Scope, choice
from pages.widgets import filters, palette
from services.checking.scorecard import DIMENSIONS
from services.reports import changes, rates, trends

_IN_TABLE = ("faulted", *DIMENSIONS, "risk", "auto", "corrected", "rejected")


def show(scope: Scope) -> None:
    visit = scope.visit
    with st.container(horizontal=True, vertical_alignment="center"):
        measure = choice(visit, "measure", list(rates.MEASURES), lambda name: charts.name_of(visit, name), 260)
        ways = list(trends.slices(*scope.asker))
        by = choice(visit, "by", ways, lambda name: visit.t("overview.by_what", by=filters.by_label(visit, name)), 220)
        st.caption(visit.t("overview.how_to_read"))
    totals = trends.breakdown(*scope.asker, scope.period, by)
    if not (found := {name: rate for name, sums in totals.items() if (rate := rates.rate(sums, measure))}):
        st.info(visit.t("overview.nothing_in_period"))
        return

    lines, bars = st.columns([2, 1], border=True)
    with lines:
        largest, sums = list(found)[: len(palette.COLOURS)], rates.MEASURES[measure]
        by_step = {name: trends.series(*scope.asker, scope.steps, name, sums) for name in largest}
        marks = changes.changes(*scope.asker, scope.period)
        charts.over_time(scope, measure, by_step, height=380, marks=marks, names_marks=True)
        if len(found) > len(largest):
            st.caption(visit.t("overview.largest", shown=len(largest), count=len(found)))
    with bars:
        st.caption(visit.t("overview.worst_first"))
        # By the kinder end of the interval, so that a slice of two drafts does not lead.
        is_up_good = measure in rates.HIGHER_IS_BETTER
        order = sorted(found, key=lambda name: found[name].interval[1] if is_up_good else -found[name].interval[0])
        if clicked := charts.ranked_rates(visit, measure, {name: found[name] for name in order}, largest):
            scope.open_items(scope.period, clicked, measure=measure)

    heads = [visit.t(f"dimension.{name}") if name in DIMENSIONS else charts.name_of(visit, name) for name in _IN_TABLE]
    rows = [
        [filters.slice_value(visit, name), int(sums["drafts"])]
        + [rate and charts.scaled(each, rate.value) for each in _IN_TABLE for rate in [rates.rate(sums, each)]]
        for name, sums in totals.items()
    ]
    formats = {
        head: st.column_config.NumberColumn(format="%.1f" if name in DIMENSIONS else "%.1f%%")
        for head, name in zip(heads, _IN_TABLE, strict=True)
    }
    table = pd.DataFrame(rows, columns=[f"{filters.by_label(visit, by)} ", visit.t("measure.drafts"), *heads])
    st.dataframe(table, hide_index=True, column_config=formats, placeholder=visit.t("counts.none"))
