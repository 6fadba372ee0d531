"""A claim laid beside its sources. The guards and the judges read a `Match`."""

import re
from collections.abc import Iterable
from dataclasses import replace
from functools import cached_property

from services.checking.claims.splitting import Claim
from services.checking.critique import Span
from services.checking.evidence import arithmetic
from services.checking.evidence.alignment import Alignment, align, pieces
from services.checking.evidence.index import Index
from services.checking.evidence.reading import Reading
from services.checking.evidence.standing import Sighting, Standing, standing
from services.checking.evidence.statements import Statement, keys_in
from services.checking.sentence import Token, coverage, full, having, lacking, read, weight
from services.checking.text.characters import language_of
from services.checking.values import Value, agrees

_NEAR, _CLOSEST, _MOST_EVIDENCE, _MOST_ALIGNED = 24, 8, 4, 3  # statements
_SHORT = 4  # words; the search for a shorter claim's evidence also uses the question
_HINT_WEIGHT = 0.1
_WORTH_SHOWING = 0.2  # the share of a claim's words that makes a statement relevant
_WORTH_ALIGNING = 0.4
_PLAINLY_STATED = 0.9
_TO_THE_USER = re.compile(r"\byour?\b|[您你]", re.IGNORECASE)


class Match:
    """One claim and what the sources say about it. Each property is worked out when it is first read."""

    def __init__(self, claim: Claim, reading: Reading, index: Index) -> None:
        self.claim, self.sentence, self.reading = claim, claim.sentence, reading
        self.index = index  # the sources that this claim is held to
        self.words = [token for token in claim.sentence.tokens if not token.is_value]

    def quote(self, span: Span) -> str:
        return self.sentence.text[span[0] : span[1]]

    @cached_property
    def above(self) -> list[Token]:
        """For a short claim, the words of its heading and lead-in that the sources have. Long ones are ignored."""
        texts = (read(text) for text in (self.claim.heading, self.claim.lead_in) if text)
        tokens = [token for text in texts if weight(text.full) <= _SHORT for token in text.full]
        return lacking(having(tokens, self.index.keys), self.sentence.keys) if self.sentence.weight <= _SHORT else []

    @cached_property
    def near(self) -> list[Statement]:
        """The statements that share most with it, best first."""
        tokens = self.sentence.tokens
        around = [*self.above, *(self.reading.asked.tokens if self.sentence.weight < _SHORT else ())]
        hints = [replace(token, weight=_HINT_WEIGHT) for token in around if not token.is_in(self.sentence.keys)]
        found = self.index.closest([*tokens, *hints], _NEAR, self.claim.cited)
        # A bare `{"ok": true}` shares no word with the claim. The call that gave it does.
        results = (s for s in self.index.statements if s.source.is_call)
        return found or [s for s in results if coverage(tokens, s.context) >= _WORTH_ALIGNING][:1]

    @cached_property
    def closest(self) -> list[Statement]:
        """The first few of `near`, without those that matched only the question or the heading."""
        tokens = self.sentence.tokens
        return [
            s for s in self.near[:_CLOSEST] if coverage(tokens, s.keys) or (s.source.is_call and len(self.near) == 1)
        ]

    @cached_property
    def standings(self) -> list[Standing]:
        """For each of the claim's values except names, where the sources state it or another in its place."""
        values = [value for value in self.claim.values if value.kind != "name"]
        return [
            standing(value, self.sentence, self.reading.asked, self.index, self.near, self.above) for value in values
        ]

    @cached_property
    def derivations(self) -> dict[Value, list[arithmetic.Operand]]:
        """The claim's values that no source states but that can be calculated, each with its operands."""
        unheld = (each.value for each in self.standings if not each.holders and not each.value.loose)
        stated = [(each.holders[0].statement, each.value) for each in self.standings if each.holders]
        found = ((v, arithmetic.derivation(v, self.sentence, stated, self.closest, self.reading)) for v in unheld)
        return {value: operands for value, operands in found if operands}

    @cached_property
    def alignment(self) -> Alignment | None:
        """The claim aligned word by word with the sentence that it follows most closely, if any is close."""
        tokens, derived = self.sentence.tokens, {value.start for value in self.derivations}
        given = self.reading.topic | read(self.claim.lead_in).keys
        close = (
            s for s in self.closest[:_MOST_ALIGNED] if s.can_be_quoted and coverage(tokens, s.keys) >= _WORTH_ALIGNING
        )
        aligned = (align(self.sentence, statement, given, derived) for statement in close)
        return max(aligned, key=lambda each: (each.is_quotation, each.matched, -len(each.gaps)), default=None)

    @cached_property
    def evidence(self) -> list[Statement]:
        """The few statements that together cover most of the claim, best first."""
        tokens, chosen = self.sentence.tokens, self.closest[:1]
        if self.alignment and self.alignment.is_quotation:
            chosen = [self.alignment.statement]
        elif self.cell:
            chosen = [self.cell.statement]
        elif len(self.closest) > 1 and self.sentence.weight >= _SHORT and not self.is_plainly_stated:
            chosen = [self.index.best_placed(tokens, self.closest, self.claim.cited)]
        left = having(tokens, self.index.keys)
        chosen += [s.holders[0].statement for s in self.standings if s.holders and not s.value.loose]
        while len(set(chosen)) < _MOST_EVIDENCE and weight(left := lacking(left, keys_in(chosen))) >= 1:
            best = self.index.closest(left, 1, self.claim.cited)
            if weight(having(left, best[0].keys)) < 1:
                break
            chosen += best
        chosen += [statement for operands in self.derivations.values() for statement, _ in operands if statement]
        return list(dict.fromkeys(chosen))

    @cached_property
    def figures(self) -> list[Standing]:
        """The standings of the claim's numbers, except those that only name a column or row, such as "under 18"."""
        numbers = (each for each in self.standings if each.value.kind == "number" and not each.value.loose)
        return [each for each in numbers if all(holder.value.text for holder in each.holders)]

    @cached_property
    def cell(self) -> Sighting | None:
        """The table cell that has the claim's first number, or a rival to it, if one fits well enough."""
        best = [sighting for first in self.figures[:1] for sighting in first.holders or first.rivals]
        return best[0] if best and best[0].statement.cells and best[0].fit >= _WORTH_ALIGNING else None

    def bears_on_it(self, keys: frozenset[str]) -> bool:
        """Whether a text with these keys has something to say of the claim: a fair share of its words, or two."""
        shared = weight(having(self.sentence.tokens, keys))
        return shared > 0 and shared >= min(_WORTH_SHOWING * self.sentence.weight, 2)

    @cached_property
    def missing(self) -> list[Token]:
        """The claim's words that no source has, except those that it may repeat from the question."""
        return lacking(lacking(self.words, self.index.keys), self.reading.topic)

    @cached_property
    def unplaced(self) -> list[Token]:
        """Words that the evidence and its surroundings lack, though a source may have them elsewhere."""
        return self.words_beyond(self.evidence)

    def words_beyond(self, statements: Iterable[Statement]) -> list[Token]:
        """The claim's words that these statements and their surroundings lack."""
        left = lacking(self.words, self.reading.topic)
        for statement in statements:
            left = lacking(lacking(left, statement.keys), statement.context)
        return left

    @cached_property
    def is_plainly_stated(self) -> bool:
        return bool(self.closest) and coverage(self.sentence.full, self.closest[0].keys) >= _PLAINLY_STATED

    @cached_property
    def is_read_off(self) -> bool:
        """Whether all the claim's words come from fields, cells or the glossary, where word order does not matter."""
        has_no_order = self.is_foreign or not any(statement.is_prose for statement in self.evidence)
        return bool(self.evidence) and has_no_order and weight(full(self.unplaced)) < 1

    @cached_property
    def is_foreign(self) -> bool:
        """Whether it is in another script than all of its sources."""
        return bool(self.reading.languages) and language_of(self.sentence.text) not in self.reading.languages

    def added(self, keys: frozenset[str]) -> set[str]:
        """Which of these keys the claim has and its evidence lacks. Small words count too."""
        own = keys.intersection(piece.key for piece in pieces(self.sentence))
        return set(own.difference(p.key for s in self.evidence for p in pieces(s.sentence)) if own else own)

    def is_the_users(self, value: Value) -> bool:
        """Whether the user gave this value about themselves, such as their age. No source can correct that."""
        return any(agrees(value, own) for own in self.reading.users_details)

    def told_by_user(self, value: Value) -> bool:
        """The user can vouch for their own order number or purchase, not for a fact that they assume."""
        reading = self.reading
        said = [reading.asked, *(statement.sentence for statement in reading.said)]
        return any(agrees(value, theirs) for sentence in said for theirs in sentence.values) and bool(
            value.kind == "identifier"
            or value.key in reading.topic
            or self.is_the_users(value)
            or (reading.is_about_the_user and _TO_THE_USER.search(self.sentence.text))
            or self.sentence.negative_clauses  # "No, it is $25, not $10"
        )
