"""Two periods, or two slices, side by side."""

from dataclasses import replace

import streamlit as st

from pages.overview import charts, faults, summary
from pages.overview.scope import Scope, period_box
from services.reports import rates, trends


def show(scope: Scope) -> None:
    visit = scope.visit
    with st.container(horizontal=True, vertical_alignment="center"):
        st.markdown("**A**", width="content")
        one = scope.narrowed()
        st.space("medium")
        st.markdown("**B**", width="content")
        other = scope.narrowed("against")
        # Two slices are compared over one period, and one slice with its own past.
        usual = scope.period.before() if one.slice == other.slice else scope.period
        other = replace(other, period=period_box(visit, "against_period", usual))

    figures, kinds = st.columns([3, 2], border=True)
    mine, theirs = (trends.total(*scope.asker, each.period, each.slice) for each in (one, other))
    rows = {"": [f"**{side}** {each.period.first} – {each.period.last}" for side, each in (("A", one), ("B", other))]}
    rows[""].append(f"**{visit.t('overview.a_is')}**")
    rows[visit.t("measure.drafts")] = [*(f"{sums.get('drafts', 0):,.0f}" for sums in (mine, theirs)), ""]
    for measure in rates.MEASURES:
        a, b = rates.rate(mine, measure), rates.rate(theirs, measure)
        change = rates.change(measure, b, a)
        verdict = f":{summary.COLOURS[change]}-badge[{visit.t(f'compared.{change}')}]"
        rows[charts.name_of(visit, measure)] = [*(charts.described(visit, measure, each) for each in (a, b)), verdict]
    with figures:
        lines = [f"| {name} | {' | '.join(cells)} |" for name, cells in rows.items()]
        st.markdown("\n".join([lines[0], "|-|-|-|-|", *lines[1:]]))
        st.caption(visit.t("overview.compare_note"))
    with kinds:
        for side, each in (("A", one), ("B", other)):
            faults.top(each, "kind", f"{side}: {visit.t('top.kind')}", most=7)
