"""Filter boxes whose choices live in the URL."""

from collections.abc import Sequence
from dataclasses import replace

import streamlit as st

from pages.widgets.visit import Visit, literal
from services.core.wording import LANGUAGES, catalogue
from services.items import listing, slicing
from services.reports.periods import Period


def choice(visit: Visit, name: str, options: Sequence[str], *, translated: bool = True, width: int = 150) -> str | None:
    """Draws a filter's drop-down list, whose choice the URL keeps under `name`."""
    # Streamlit's own binding would put the translated label in the URL, and links would not cross languages.
    key, given = f"filter-{name}", st.query_params.get(name)
    st.session_state[key] = given if given in options else None

    def to_url() -> None:
        if chosen := st.session_state[key]:
            st.query_params[name] = chosen
        else:
            st.query_params.pop(name, None)

    return st.selectbox(
        visit.t(f"filter.{name}"),
        options,
        None,
        lambda option: visit.t(f"{name}.{option}") if translated else option,
        key=key,
        on_change=to_url,
        placeholder=visit.t(f"filter.{name}"),
        label_visibility="collapsed",
        width=width,
    )


def language_tier_and_tag(visit: Visit) -> listing.Filter:
    return listing.Filter(
        language=choice(visit, "language", list(LANGUAGES), width=135),
        tier=choice(visit, "tier", ["high", "medium", "low"], width=145),
        tag=choice(visit, "tag", listing.tags(visit.actor, visit.project), translated=False, width=135),
    )


def from_a_chart(visit: Visit, narrowed: listing.Filter) -> listing.Filter:
    """The slices and period that a click on a chart put in the URL, each as a button that removes it."""
    names, text = list(dict.fromkeys(st.query_params.get_all("slice")))[:5], st.query_params.get("period")
    if not names and not text:
        return narrowed
    with st.container(horizontal=True):

        def is_removed(label: str, key: str) -> bool:
            return st.button(
                literal(label), key, visit.t("slice.remove"), icon=":material/close:", icon_position="right"
            )

        for name in names:
            if is_removed(slice_label(visit, name), f"slice-{name}"):
                st.query_params["slice"] = [each for each in names if each != name]
                st.rerun()
        period = Period.parse(text, visit.zone) if text else None
        if period and is_removed(visit.t("slice.written", first=period.first, last=period.last), "period"):
            del st.query_params["period"]
            st.rerun()
    return replace(narrowed, slices=tuple(names), written=(period.start, period.end) if period else None)


def by_label(visit: Visit, by: str) -> str:
    return catalogue(visit.language).get(f"by.{by}", by.removeprefix(slicing.METADATA))


def slice_value(visit: Visit, name: str) -> str:
    by, value = slicing.parts(name)
    if name == slicing.EVERYTHING or value in ("", slicing.OTHER):
        return visit.t("slice.everything" if by == "all" else "slice.other" if value else "slice.no_source")
    is_fixed = by in ("ruling", "check", slicing.FEEDBACK)
    table = "slice" if is_fixed else by if by in ("tier", "language", "kind", "cause") else None
    return catalogue(visit.language).get(f"{table}.{value}", value)


def slice_label(visit: Visit, name: str) -> str:
    by, value = by_label(visit, slicing.parts(name)[0]), slice_value(visit, name)
    return value if name == slicing.EVERYTHING else visit.t("slice.label", by=by, value=value)
