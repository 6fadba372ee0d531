"""How much of a checked draft is at fault, as `eval` and the trends both count it."""

from dataclasses import dataclass

from services.checking.critique import overlap
from services.checking.sentence import read
from services.items.checks import Checked


@dataclass(frozen=True, slots=True)
class Faults:
    kinds: frozenset[str]
    entities: tuple[int, int]  # how many are at fault, and of how many
    claims: tuple[int, int]


def of(checked: Checked) -> Faults:
    """A check's kinds of fault, and how many of its draft's values and claims are at fault."""
    check, answer = checked.check, checked.draft.answer
    claims = [finding for finding in check.findings if finding.span]
    # A rewording can look unsourced to wording match, so that counts only where it sent the draft to review.
    unsourced = [claim for claim in check.objections if claim.kind == "no_source"]
    at_fault = [
        any(f.span and overlap(f.span, (start + value.start, start + value.end)) for f in claim.faults)
        for claim in claims
        for start, end in filter(None, [claim.span])
        for value in read(answer[start:end]).values
        if not value.loose
    ]
    return Faults(
        frozenset([*(fault.kind for f in check.findings for fault in f.faults), *(f.kind for f in unsourced)]),
        (sum(at_fault), len(at_fault)),
        (sum(claim.is_doubtful for claim in claims) + len(unsourced), len(claims)),
    )
