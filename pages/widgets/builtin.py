"""Streamlit words its own controls in English only. static/builtin.js rewords them in the reader's language."""

import json

import streamlit as st

from services.wording import catalogue

_LOADER = """
const builtin = await import(new URL("/ui/builtin.js", location.origin))
export default builtin.default
"""


def reword(language: str) -> None:
    own = catalogue(language)
    phrases = [
        (key.removeprefix("builtin_").partition(".")[0], english, own[key])
        for key, english in catalogue("en").items()
        if key.startswith("builtin_") and english != own[key]
    ]
    component = st.components.v2.component("proofdesk_builtin", js=_LOADER)
    component(key="builtin", data=json.dumps({"language": language, "phrases": phrases}))
