"""Adding, describing and superseding documents, and what that does to the answers that rest on them."""

from dataclasses import asdict, dataclass
from typing import Literal

from sqlmodel import col, select

from db import tables
from services import projects, tasks
from services.accounts import Actor
from services.projects import Work
from services.sources import library
from services.sources.library import Description, File


@dataclass(frozen=True, slots=True)
class Added:
    outcome: Literal["added", "replaced", "unchanged"]
    rechecked: list[str]  # the approved answers that rested on the version before


def add(actor: Actor, project: str, file: File, description: Description) -> Added:
    """A file with a known name and new content supersedes the one before it."""
    with projects.writing(actor, project, "lead") as work:
        named = select(tables.Document).where(
            tables.Document.project_id == work.project_id, tables.Document.name == file.name
        )
        known = work.session.exec(named.order_by(col(tables.Document.id))).all()
        # The newest counts even if it is superseded: loading a folder again must not bring it back.
        if known and known[-1].fingerprint == file.fingerprint:
            return Added("unchanged", [])
        current = [document for document in known if document.status == "current"]
        rechecked = [id for document in current for id in _set_status(work, document, "superseded")]
        library.store(work, file, description)
        return Added("replaced" if current else "added", rechecked)


def describe(actor: Actor, project: str, document_id: int, description: Description) -> None:
    with projects.writing(actor, project, "lead") as work:
        document = _document(work, document_id)
        document.sqlmodel_update(asdict(description))
        library.changed(work, document, "document_described")


def set_status(actor: Actor, project: str, document_id: int, status: Literal["current", "superseded"]) -> list[str]:
    """Gives the approved answers that are now to be checked again."""
    with projects.writing(actor, project, "lead") as work:
        return _set_status(work, _document(work, document_id), status)


def approved_on(actor: Actor, project: str, document_id: int) -> list[str]:
    with projects.reading(actor, project) as work:
        return [
            item.external_id for item in _resting_on(work, _document(work, document_id)) if item.state == "approved"
        ]


def _set_status(work: Work, document: tables.Document, status: str) -> list[str]:
    if document.status == status:
        return []
    document.status = status
    library.changed(work, document, f"document_{status}")
    resting = _resting_on(work, document)
    approved = [item.external_id for item in resting if item.state == "approved"]
    tasks.check_again(work, [item for item in resting if item.state in ("approved", "in_review")])
    return approved


def _document(work: Work, document_id: int) -> tables.Document:
    return work.own(tables.Document, document_id, "no_such_document")


def _resting_on(work: Work, document: tables.Document) -> list[tables.Item]:
    checks = (
        select(tables.Passage.check_id)
        .join(tables.Part)
        .where(tables.Part.document_id == document.id, tables.Passage.is_evidence)
    )
    items = select(tables.Item).where(tables.Item.project_id == work.project_id, col(tables.Item.check_id).in_(checks))
    return list(work.session.exec(items.order_by(col(tables.Item.id))))
