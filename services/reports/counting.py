"""What one draft counts for in the trends, and in which slices."""

from collections import Counter
from collections.abc import Collection, Iterator
from typing import Any

from db import tables
from services.checking import Source
from services.checking.text.characters import language_of
from services.intake.submission import tags_of
from services.items import faults, slicing
from services.items.checks import Checked

_NOT_FOUND_BY_THE_CHECK = {
    *("high_tier", "tier_pattern", "ruled_before", "paused"),
    *("check_failed", "check_stalled", "check_crashed"),
}
_MOST_OF_ONE_SORT = 10  # sources or tags of one draft
_LONGEST_VALUE = 80


def of_check(row: tables.Draft, checked: Checked) -> tuple[dict[str, float], set[str]]:
    """What one checked draft adds to the trends' sums, and the slices that it belongs to."""
    check, found = checked.check, faults.of(checked)
    reasons = {reason.kind for reason in check.reasons}
    sums: dict[str, float] = {
        "drafts": 1,
        "auto": int(check.route == "auto"),
        "flagged": int(bool(reasons - _NOT_FOUND_BY_THE_CHECK)),
        "faulted": int(bool(found.kinds)),
        "claim_faults": found.claims[0],
        "claims": found.claims[1],
        "entity_faults": found.entities[0],
        "entities": found.entities[1],
    }
    for name, value in {"risk": check.risk, **{name: ratio.value for name, ratio in check.scorecard.items()}}.items():
        sums |= {} if value is None else {name: value, f"{name}_drafts": 1}

    metadata = row.details.get("metadata", {})
    pairs = [
        ("model", row.model),
        ("author", row.author),
        ("tier", "high" if "tier_pattern" in reasons else row.tier),
        ("language", language_of(row.answer)),
        *(("tag", tag) for tag in tags_of(metadata)[:_MOST_OF_ONE_SORT]),
        *(("kind", kind) for kind in found.kinds),
        *_metadata(metadata),
        *_sources(checked),
    ]
    names = {slicing.name(by, value) for by, value in pairs if value is not None}
    return sums, {slicing.EVERYTHING, *names, *([slicing.FAULTED] if found.kinds else [])}


def of_ruling(ruling: tables.Ruling | None) -> tuple[dict[str, float], set[str]]:
    decision = ruling and ruling.decision
    sums = {"ruled": bool(ruling), "corrected": decision == "correct", "rejected": decision == "reject"}
    pairs = [("ruling", decision), ("cause", ruling.cause)] if ruling and decision != "approve" else []
    return {name: int(is_so) for name, is_so in sums.items()}, {slicing.name(by, value) for by, value in pairs if value}


def of_feedback(ratings: Collection[str]) -> tuple[dict[str, float], set[str]]:
    """One thumbs-down outweighs any number of thumbs up."""
    is_down = "down" in ratings
    names = {slicing.name(slicing.FEEDBACK, "down" if is_down else "up")} if ratings else set()
    return {"rated": int(bool(ratings)), "rated_down": int(is_down)}, names


def _metadata(metadata: dict[str, Any]) -> Iterator[tuple[str, str]]:
    """Short words, whole numbers and flags. Prose, lists and measurements make no slices."""
    for key, value in metadata.items():
        is_short = isinstance(value, str | int) and 0 < len(str(value)) <= _LONGEST_VALUE >= len(key)
        if is_short and key not in ("tags", "tag") and "=" not in key:
            yield slicing.METADATA + key, str(value).lower() if isinstance(value, bool) else value


def _sources(checked: Checked) -> Iterator[tuple[str, str]]:
    sources, findings = checked.draft.sources, checked.check.findings
    quoted = Counter(evidence.source for finding in findings for evidence in finding.evidence)
    # Of the library's passages, only those that the check had a use for.
    used = (each for n, each in enumerate(sources) if each.kind != "user" and (each.kind != "library" or n in quoted))
    named = dict.fromkeys(source.name for source in used if not source.name.isdigit())
    yield from (("source", name) for name in list(named)[:_MOST_OF_ONE_SORT])
    for finding in findings:
        closest = _title(sources[finding.evidence[0].source]) if finding.evidence else ""
        if finding.verdict == "contradicted" and closest:
            yield "contradicted", closest
        elif finding.verdict == "unverified" and finding.span and (finding.faults or not finding.evidence):
            yield slicing.LACKING, closest
        elif finding.kind == "abstention":
            yield slicing.LACKING, ""


def _title(source: Source) -> str:
    """A plain passage has only a number, which means nothing outside its item."""
    return f"“{' '.join(source.passage[:200].split())[:40]}…”" if source.name.isdigit() else source.name
