"""Import: a file of submissions and the documents that they rest on, with a preview and progress."""

import io
from pathlib import PurePath

import streamlit as st

from pages.widgets import documents, downloads, imports, mapping, reports, tab
from pages.widgets.actions import Action
from pages.widgets.visit import Visit, literal
from services.core import projects
from services.core.errors import ProofdeskError
from services.intake.reports import kind_of
from services.pipeline import importing, uploads
from services.review import withdrawing

_EXAMPLE = """\
{"id": "t-81", "question": "How long is the warranty?", "answer": "The kettle has a 36-month warranty.", \
"contexts": ["The kettle has a 24-month warranty."]}
"""

_REFUSALS_IN_VIEW = 10  # with more, their list scrolls


@st.cache_resource(show_spinner=False)
def _last_imports() -> dict[tuple[str, str], uploads.ImportJob]:
    """By user and project. The server keeps them, so that progress and refused rows outlast a reload."""
    return {}


def show(visit: Visit) -> None:
    st.title(visit.t("page.import"), anchor=False)
    jobs, importing_file = _last_imports(), Action(visit, "import")
    job = jobs.get((visit.actor.name, visit.project))
    form, side = st.columns([2, 3], gap="large")
    with form:
        # A new key empties the box once its file has gone in.
        key = f"import-file-{st.session_state.get('import-count', 0)}"
        file = st.file_uploader(visit.t("import.file"), key=key, help=visit.t("import.file_help"))
        for_documents = st.container()
        project = _project(visit)
        with for_documents:
            picked = documents.pick(visit, project, "import.documents", "import") if visit.may("lead") else None
        for_button = st.container()
        imports.listed(visit)
    with side:
        chosen = None
        if job and not job.outcome.done():
            _progress(visit, job)
        elif file:
            step = reports.step if kind_of(file, file.name) else mapping.step
            chosen = step(visit, project, file, has_documents=bool(picked and picked.files))
        elif job and not _is_withdrawn(visit, job):
            _result(visit, job)
        else:
            st.subheader(visit.t("import.guide_title"), anchor=False)
            st.markdown(visit.t("import.guide"))
            st.code(_EXAMPLE, "json", wrap_lines=True)

    def start() -> bool:
        projects.validate_name(project)
        if not file or not chosen:
            return False
        # Without a document that was refused, the answers that rest on it would all go to review.
        if picked and not picked.add(visit.actor):
            raise ProofdeskError("document_refused")
        upload = importing.Upload(io.BytesIO(file.getvalue()), file.name, chosen, visit.language)
        jobs[visit.actor.name, project] = uploads.start_import(visit.actor, project, upload)
        return True

    def follow(has_started: bool) -> None:
        if has_started:
            tab.switch(project, {"import-count": st.session_state.get("import-count", 0) + 1})

    with for_button:
        importing_file.show_error()
        is_ready = chosen is not None and (not picked or picked.is_answered)
        importing_file.button(visit.t("import.start"), start, then=follow, type="primary", disabled=not is_ready)


def _project(visit: Visit) -> str:
    known = projects.listed(visit.actor)
    samples = {project.name for project in known if project.is_sample}
    # Real answers stay out of the sample project's figures.
    current = projects.DEFAULT if visit.project in samples else visit.project
    names = sorted({current, *(project.name for project in known)} - samples)
    return st.selectbox(visit.t("import.project"), names, names.index(current), accept_new_options=True)


@st.fragment(run_every=0.4)
def _progress(visit: Visit, job: uploads.ImportJob) -> None:
    if job.outcome.done():
        st.rerun()
    progress = job.progress
    st.progress(progress.checked / progress.to_check if progress.to_check else 0.0, progress.status(visit.language))
    st.caption(visit.t("import.goes_on"))


def _is_withdrawn(visit: Visit, job: uploads.ImportJob) -> bool:
    earlier = withdrawing.imports(visit.actor, visit.project)
    return any(each.id == job.progress.import_id and each.is_withdrawn for each in earlier)


def _result(visit: Visit, job: uploads.ImportJob) -> None:
    st.subheader(literal(visit.t("import.last", name=job.name)), anchor=False)
    progress, refused = job.progress, job.progress.refused
    try:
        job.outcome.result()
    except ProofdeskError as error:
        st.error(literal(error.message(visit.language)), icon=":material/error:")
        st.info(progress.summary(visit.language))  # what went in before it stopped
    else:
        (st.warning if refused else st.success)(progress.summary(visit.language))
    for warning in progress.warnings(visit.language):
        st.warning(warning)
    with st.container(horizontal=True):
        visit.link("review", "link.review")
        visit.link("items", "link.items")
        if progress.outcomes["added"] and not progress.has_sources:
            visit.link("sources", "library.add")
    if not refused:
        return
    with st.container(horizontal=True, vertical_alignment="center"):
        name = f"{PurePath(job.name).name.partition('.')[0]}-refused.{refused.suffix}"
        label = visit.t("import.download_refused")
        downloads.button(visit, label, name, refused.write, icon=":material/download:")
        st.caption(visit.t("import.refused_help"))
    # Not a grid, which would cut off the end of a long cause, where it says what to do.
    with st.container(height=400 if len(refused) > _REFUSALS_IN_VIEW else "content", border=True):
        st.text("\n".join(refusal.message(visit.language) for refusal in refused.listed))
