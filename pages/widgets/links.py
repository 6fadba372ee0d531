"""A line of links to items."""

import pandas as pd
import streamlit as st

from pages.widgets.visit import Visit, literal

_MOST_LINKS = 30


def to_items(visit: Visit, item_ids: list[str], lead: str = "") -> None:
    if item_ids or lead:
        st.markdown(f"{lead} " + " · ".join(f"[{literal(id)}]({visit.item_url(id)})" for id in item_ids[:_MOST_LINKS]))
    if len(item_ids) > _MOST_LINKS:
        st.dataframe(pd.DataFrame({visit.t("column.id"): item_ids}), hide_index=True, height=180)
