"""A sentence read into what can be matched: tokens, values, clauses and negations."""

import re
from bisect import bisect_left, bisect_right
from collections.abc import Iterable, Iterator, Set
from dataclasses import dataclass
from functools import lru_cache
from operator import attrgetter
from typing import NamedTuple

from services.checking import lexicon
from services.checking.text import HAN, any_of, blank, fold
from services.checking.values import Value, extract

LIGHT_WEIGHT = 0.25
_CHARACTER_WEIGHT = 0.5  # a Chinese word is about two characters

_PIECE = re.compile(
    rf"(?:{any_of(lexicon.PHRASES)}|not only|not just|non-[a-z]+)\b"
    rf"|[^\W\d_{HAN}]+(?:'[a-z]{{1,2}}\b)?|[{HAN}]+|[,，;|():—]|\0"
)
_END, _CLAUSE = attrgetter("end"), attrgetter("clause")
_CHINESE_WORD = re.compile(f"({any_of(lexicon.CHINESE_WORDS)})")
_CLAUSE_MARKS = frozenset([*",，;|()—", "and", "并", "并且", "且"])
_BOUNDS = {"over": lexicon.key_of("more than"), "under": lexicon.key_of("less than")}  # grammar, except before a value


class Token(NamedTuple):
    """A word, a Chinese character or a value. It is found in a text that has any of its keys."""

    start: int
    end: int
    keys: tuple[str, ...]
    weight: float
    clause: int
    negation: int  # 0 outside a negation, 1 for the token that it falls on, 2 for the rest of its reach
    is_value: bool = False

    def is_in(self, keys: Set[str]) -> bool:
        return not keys.isdisjoint(self.keys)


@dataclass(frozen=True, slots=True)
class Sentence:
    text: str
    tokens: tuple[Token, ...]
    full: tuple[Token, ...]  # the tokens that are not light words
    values: tuple[Value, ...]
    keys: frozenset[str]
    negative_clauses: frozenset[int]

    def clause_at(self, offset: int) -> int:
        at = bisect_right(self.tokens, offset, key=_END)
        return self.tokens[at].clause if at < len(self.tokens) else 0

    def clause(self, number: int) -> list[Token]:
        first, last = bisect_left(self.tokens, number, key=_CLAUSE), bisect_right(self.tokens, number, key=_CLAUSE)
        return list(self.tokens[first:last])

    def beside(self, value: Value) -> tuple[list[Token], list[Token]]:
        """The word before a value and the word after it, within its clause. A Chinese word is two characters."""
        clause = self.clause_at(value.start)
        words = [token for token in self.full if token.clause == clause and not token.is_value]
        before, after = [t for t in words if t.end <= value.start][-2:], [t for t in words if t.start >= value.end][:2]
        return before if weight(before) <= 1 else before[1:], after if weight(after) <= 1 else after[:1]

    def opens_with(self, tokens: list[Token]) -> bool:
        return coverage(tokens, keys_of(self.full[: len(tokens)])) >= 0.75

    def within(self, value: Value) -> list[Token]:
        return [token for token in self.tokens if value.start <= token.start < value.end]


def weight(tokens: Iterable[Token]) -> float:
    return sum([token.weight for token in tokens])


def coverage(tokens: Iterable[Token], keys: Set[str]) -> float:
    """The share of these tokens, by weight, that a text with these keys has."""
    found = total = 0.0
    for token in tokens:
        total += token.weight
        found += 0 if keys.isdisjoint(token.keys) else token.weight
    return found / total if total else 0.0


def lacking(tokens: Iterable[Token], keys: Set[str]) -> list[Token]:
    """The tokens that a text with these keys does not have."""
    return [token for token in tokens if keys.isdisjoint(token.keys)]


def keys_of(tokens: Iterable[Token]) -> frozenset[str]:
    return frozenset([key for token in tokens for key in token.keys])


@lru_cache(maxsize=4096)
def read(text: str) -> Sentence:
    folded = fold(text).replace("\0", " ")
    values = extract(folded)
    # A name stays words, so that "Norvale" finds "Norvale Fittings". Any other value is one token, marked by \0.
    whole = {value.start: value for value in values if value.kind != "name" and value.text}
    masked = list(blank(folded, (value.span for value in whole.values())))
    for start in whole:
        masked[start] = "\0"

    tokens: list[Token] = []
    negative: set[int] = set()
    clause = negation = 0
    for start, end, word, keys in _pieces("".join(masked)):
        if word in _CLAUSE_MARKS or word in lexicon.BREAKS:
            clause, negation = clause + 1, 0
        elif word == ":":
            negation = 0
        elif word in lexicon.NEGATORS or word.endswith("n't"):
            if not _is_interjection(folded, word, end):
                negation = 0 if negation == 1 else 1
                negative.add(clause)
        elif base := lexicon.NEGATED.get(word) or (word.startswith("non-") and word[4:]):
            is_double = negation == 1  # "not unavailable"
            tokens.append(Token(start, end, (lexicon.key_of(base),), 1, clause, int(not is_double)))
            (negative.discard if is_double else negative.add)(clause)
            negation = 0
        elif word == "\0":
            value = whole[start]
            tokens.append(Token(start, value.end, (value.key,), 0.5 if value.loose else 1, clause, negation, True))
            negation = negation and 2
        elif word in _BOUNDS and masked[end + 1 : end + 2] == ["\0"]:
            tokens.append(Token(start, end, (_BOUNDS[word],), LIGHT_WEIGHT, clause, negation))
        elif keys:
            heft = _CHARACTER_WEIGHT if not word else LIGHT_WEIGHT if keys[0] in lexicon.LIGHT else 1
            tokens.append(Token(start, end, keys, heft, clause, negation))
            negation = negation and 2

    extra = {key for value in values for key in _other_keys(value)} | set(_HAN_CHARACTER.findall(folded))
    full = tuple(token for token in tokens if token.weight > LIGHT_WEIGHT)
    return Sentence(text, tuple(tokens), full, tuple(values), keys_of(tokens) | extra, frozenset(negative))


# "Plan A", "size M" and A区, but not the article or the end of "U.S."
_A_LETTER = re.compile(r"(?<!\.)(?:[DEGMST](?!\.\w)|A(?![ .\0]| ?\")|(?<=[a-z|] )A(?!\.\w))")
_HAN_CHARACTER = re.compile(f"[{HAN}]")


def _pieces(text: str) -> Iterator[tuple[int, int, str, tuple[str, ...]]]:
    """Each word or mark with its keys: none for grammar, and no word for a character of unlisted Chinese."""
    for match in _PIECE.finditer(text.replace("İ", "I").lower()):  # the one letter whose lower case is longer
        word, start = match.group(), match.start()
        if word.isascii() or not _HAN_CHARACTER.match(word):
            is_a_letter = len(word) == 1 and _A_LETTER.match(text, start)
            yield start, match.end(), word, (word,) if is_a_letter else _keys(word)
            continue
        if word in ("到", "至"):  # alone, it joins two values
            continue
        for position, run in enumerate(_CHINESE_WORD.split(word)):
            if position % 2:
                yield start, start + len(run), run, () if run in lexicon.STOP else (lexicon.key_of(run),)
            else:
                # No dictionary: a character is found where the source has it beside the same neighbour.
                for at in range(len(run)):
                    pairs = tuple(run[i : i + 2] for i in (at - 1, at) if 0 <= i < len(run) - 1)
                    yield start + at, start + at + 1, "", pairs or (run,)
            start += len(run)


@lru_cache(maxsize=100_000)
def _keys(word: str) -> tuple[str, ...]:
    bare = word.partition("'")[0]
    return () if bare in lexicon.STOP or bare in ("not only", "not just", "or") else (lexicon.key_of(bare),)


def _is_interjection(text: str, word: str, end: int) -> bool:
    """ "No, it is open" and "No. 5" negate nothing."""
    return word in ("no", "不") and text.startswith((",", "，", "."), end)


def _other_keys(value: Value) -> Iterator[str]:
    """The less exact values that this one bears out."""
    if value.kind == "weekday":
        yield value.key
    elif value.kind == "date":
        year, month, day = value.parts
        yield from (f"@{year}-None-None", f"@{year}-{month}-None", f"@None-{month}-None", f"@None-{month}-{day}")
