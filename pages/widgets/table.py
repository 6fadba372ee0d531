"""A small table to edit."""

from typing import Any

import pandas as pd
import streamlit as st


def edit(rows: list[Any], columns: dict[str, Any], key: str) -> list[dict[str, Any]]:
    """A blank cell is "" in a column of text, and None in one of numbers."""
    numbers = [name for name, column in columns.items() if column["type_config"]["type"] == "number"]
    text = pd.StringDtype("python")  # Arrow's refuses a new, empty row
    frame = pd.DataFrame(rows, columns=list(columns)).astype({n: "float64" if n in numbers else text for n in columns})
    edited = st.data_editor(frame, column_config=columns, num_rows="dynamic", hide_index=True, placeholder="", key=key)
    return [
        {
            name: (None if name in numbers else "") if pd.isna(cell) else cell
            for name, cell in zip(columns, row, strict=True)
        }
        for row in edited.itertuples(index=False)
    ]
