"""Which claims a ruling shows to be wrong, and which findings to be false alarms."""

import copy
from collections.abc import Iterator
from difflib import SequenceMatcher
from typing import Any

from sqlmodel import col, delete, select

from db import tables
from services.checking import Check, Draft, Finding
from services.checking.critique import Span, overlap
from services.checking.precedents import fingerprint, source_hash
from services.checking.sentence import coverage, read
from services.checking.text.characters import sentences
from services.core.projects import Work
from services.items.precedents import outlines

_MOST_CHARACTERS = 4000  # of a whole draft; a longer one does not come back as it was


def record(work: Work, ruling: tables.Ruling, draft: Draft, check: Check, correction: str | None) -> None:
    """Remembers the claims that a ruling found wrong and the findings that it overruled, for later checks."""
    overruled = [check.findings[position] for position in ruling.overruled]
    entries: list[dict[str, Any]] = [
        {"claim": _text(draft, finding.span), "false_alarm": fingerprint(draft, finding)}
        for finding in overruled
        if finding.faults and ruling.decision != "need_evidence"
    ]
    if correction:
        entries += _corrected(draft, check, overruled, correction)
    elif ruling.decision == "reject":
        entries += _rejected(draft, check, overruled, [(start, end) for start, end in ruling.missed])
    draft_id = work.session.get_one(tables.Task, ruling.task_id).draft_id
    own: dict[str, Any] = {
        "project_id": work.project_id,
        "ruling_id": ruling.id,
        "draft_id": draft_id,
        "question": draft.question,
    }
    own["sources"] = sorted({source_hash(source) for source in draft.sources})
    for entry in entries:
        entry |= {} if "false_alarm" in entry else outlines.columns(entry["claim"])
    work.session.add_all(tables.Precedent(**own, **entry) for entry in entries)
    if entries:
        changed(work)


def changed(work: Work) -> None:
    """Until the first change, a project has no lessons or precedents to look for."""
    work.project.knowledge_revision += 1


def note_repeats(work: Work, item: tables.Item, check: Check) -> None:
    for id in {f.values["precedent"] for finding in check.findings for f in finding.faults if f.kind == "repeat"}:
        if not work.session.get(tables.Repeat, (int(id), item.id)):
            work.session.add(tables.Repeat(precedent_id=int(id), item_id=item.id))


def erase(work: Work, item: tables.Item) -> None:
    """Also from the checks of other items, which quote the claim and its correction where it came back."""
    own = select(tables.Precedent.id).join(tables.Ruling).where(tables.Ruling.item_id == item.id)
    ids = work.session.exec(own).all()
    is_repeat = col(tables.Repeat.precedent_id).in_(ids)
    quoting = (
        select(tables.Check).join(tables.Draft).join(tables.Repeat, col(tables.Repeat.item_id) == tables.Draft.item_id)
    )
    for check in work.session.exec(quoting.where(is_repeat)).all():
        result = copy.deepcopy(check.result)
        for finding in result.get("findings", ()):
            for fault in finding.get("faults", ()):
                if fault["kind"] == "repeat" and int(fault["values"]["precedent"]) in ids:
                    fault["values"] |= {"item": item.external_id, "earlier": "…"}
                    finding.pop("fix", None)
        check.result = result
    work.session.exec(delete(tables.Repeat).where(is_repeat | (col(tables.Repeat.item_id) == item.id)))
    work.session.exec(delete(tables.Precedent).where(col(tables.Precedent.id).in_(ids)))


def _text(draft: Draft, span: Span | None) -> str:
    return draft.answer[slice(*span)] if span else draft.answer


def _corrected(draft: Draft, check: Check, overruled: list[Finding], correction: str) -> Iterator[dict[str, Any]]:
    """Each claim that the correction changed in substance, with the sentence that took its place."""
    claims = [finding for finding in check.findings if finding.span]
    before = [_text(draft, claim.span) for claim in claims]
    added = [text for start, end in sentences(correction) if (text := correction[start:end]) not in draft.answer]
    for claim, text in zip(claims, before, strict=True):
        if " ".join(text.split()) in " ".join(correction.split()):
            continue
        nearest = max(added, key=lambda new: SequenceMatcher(None, text, new).quick_ratio(), default=None)
        old, new = read(text), read(nearest or "")
        if coverage(old.full, new.keys) < 0.3 and (len(claims), len(added)) != (1, 1):
            nearest, new = None, read("")  # it was cut, not replaced
        is_same = old.keys == new.keys and bool(old.negative_clauses) == bool(new.negative_clauses)
        is_faulted = claim.is_doubtful != (claim in overruled)  # overruling a claim with no fault marks it wrong
        # A reviewer who rewrites a whole answer drops right claims too, and rewords others.
        if not is_same and (is_faulted or nearest or not added):
            yield {"claim": text, "correction": nearest}


def _rejected(draft: Draft, check: Check, overruled: list[Finding], missed: list[Span]) -> Iterator[dict[str, Any]]:
    claims = [finding for finding in check.findings if finding.span]
    standing = [claim for claim in claims if claim not in overruled]
    marked = [c for c in claims if _inside(c, missed) or (not c.is_doubtful and c in overruled)]
    doubted = [claim for claim in standing if claim.is_doubtful]
    contradicted = [claim for claim in doubted if claim.verdict == "contradicted"]
    # One doubt must be the reason. Of several, nobody has said which.
    only = doubted if len(doubted) == 1 else standing if len(claims) == 1 else []
    wrong = marked or contradicted or only
    for claim in wrong:
        spans = _inside(claim, missed) or [fault.span for fault in claim.faults if fault.span]
        # Of a long stretch that was marked, the words that no source has are the likely fault.
        spans = [word for word in claim.unmatched if any(overlap(word, span) for span in spans)] or spans
        yield {"claim": _text(draft, claim.span), "wrong_words": _listed(draft, spans)}
    if not wrong and len(draft.answer) <= _MOST_CHARACTERS:
        unmatched = [span for claim in claims for span in claim.unmatched]
        yield {"claim": draft.answer, "is_whole_draft": True, "wrong_words": _listed(draft, unmatched)}


def _listed(draft: Draft, spans: list[Span]) -> str:
    return ", ".join(_text(draft, span) for span in spans)


def _inside(claim: Finding, spans: list[Span]) -> list[Span]:
    return [span for span in spans if claim.span and overlap(span, claim.span)]
