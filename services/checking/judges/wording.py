"""The judge that needs no model. It supports a quotation, and leaves a rewording not judged."""

from collections.abc import Sequence
from dataclasses import replace

from services.checking.critique import Draft
from services.checking.evidence.matching import Match
from services.checking.judges.protocol import Case, Hearing, Judgement
from services.checking.sentence import full, weight
from services.checking.text import lexicon

_OF_A_RECORD = ("record", "tool_failed")  # the record itself says no, so there is no wording to put right


def by_wording(draft: Draft, cases: Sequence[Case], /) -> Hearing:
    """Judges every case by its wording alone. It runs in every check, before any model."""
    return Hearing([_judge(case) for case in cases])


def _judge(case: Case) -> Judgement:
    match, faults, places = case.match, case.faults, case.places
    if faults:
        has_a_fix = case.mended is not None and is_quoted(case.mended)
        is_sure = has_a_fix or (faults[0].kind in _OF_A_RECORD and match.is_read_off)
        faults = tuple(replace(fault, verdict="contradicted") for fault in faults) if is_sure else faults
        return Judgement(faults[0].verdict, faults[0].kind, places, faults, has_a_fix)
    if match.claim.is_refusal:
        return Judgement("supported", "abstention")
    if is_quoted(match):
        return Judgement("supported", "derived" if match.derivations else "match", places)
    if match.is_foreign:
        return Judgement("unverified", "language")  # a shared figure does not show that a source speaks of it
    return Judgement("unverified", "not_judged" if places else "no_source", places)


def is_quoted(match: Match) -> bool:
    """Whether the claim quotes a statement, or only restates the fields or cells of its evidence."""
    if match.alignment and match.alignment.is_quotation:
        return True
    stated = (each for each in match.standings if not each.value.loose)
    has_its_values = all(s.holders or s.value in match.derivations or match.told_by_user(s.value) for s in stated)
    # A field that is true or false is read by its guard. Any other negation or bound is a matter of meaning.
    has_flags = any(s.field and isinstance(s.field.value, bool) for s in match.evidence)
    denies = any(s.sentence.negative_clauses for s in match.evidence)
    turns = (bool(match.sentence.negative_clauses) != denies and not has_flags) or any(
        token.is_in(lexicon.BOUNDS) for token in match.unplaced
    )
    return match.is_read_off and has_its_values and not turns and _is_of_its_date(match) and _is_of_its_row(match)


def _is_of_its_row(match: Match) -> bool:
    """Whether the claim can do without the words of rows that have none of its values."""
    held = {holder.statement for each in match.standings for holder in each.holders[:1]}
    held |= {statement for operands in match.derivations.values() for statement, _ in operands if statement}
    if not any(statement.cells for statement in held):
        return True
    left = match.words_beyond(each for each in match.evidence if each in held or not each.cells)
    return weight(full(left)) < 1


def _is_of_its_date(match: Match) -> bool:
    """Whether the claim's dates belong to the row that has its figure, and not only to some other row."""
    holders = (each.holders[0].statement for each in match.figures if each.holders)
    row = next((statement for statement in holders if statement.cells), None)
    dates = (each for each in match.standings if each.value.kind == "date")
    return not row or all(
        each.value.key in row.context or any(h.statement is row for h in each.holders) for each in dates
    )
