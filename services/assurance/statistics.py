"""The mathematics of the bound, the certificate and the alarm. Nothing here reads the database."""

from bisect import bisect_right
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from itertools import accumulate, count

ALPHA = 0.05
RECENT = 100  # spot checks; the alarm also watches these alone, or a long clean past would hide a new fault
_STEPS = 20  # thresholds to test


@dataclass(frozen=True, slots=True)
class Drawn:
    """A drawn draft. Ids rise with the order of intake."""

    id: int
    u: float
    risk: float | None
    passes_rules: bool
    outcome: str | None
    is_enlargement: bool = False
    was_next: bool = True
    route: str = "auto"
    confidence: float | None = None

    @property
    def is_ruled(self) -> bool:
        return self.outcome in ("right", "wrong")

    def passes(self, threshold: float) -> bool:
        return self.passes_rules and self.risk is not None and self.risk <= threshold


@dataclass(frozen=True, slots=True)
class Sample:
    """An equal-chance sample of the drafts that came before `end`, or of them all."""

    members: list[Drawn]  # in the order of intake
    cutoff: float
    end: int | None
    reached: list[Drawn]  # with those that the cutoff or the end leaves out


@dataclass(frozen=True, slots=True)
class Tally:
    checked: int
    wrong: int  # with those that were passed over or held

    @classmethod
    def of(cls, drawn: Sequence[Drawn]) -> "Tally":
        return cls(len(drawn), sum(each.outcome != "right" for each in drawn))

    def upper_bound(self, alpha: float = ALPHA) -> float:
        """Exact and one-sided (Clopper and Pearson)."""
        from scipy.special import betaincinv  # slow to import, and most commands never need it

        right = self.checked - self.wrong
        return float(betaincinv(self.wrong + 1, right, 1 - alpha)) if right else 1.0

    def lower_bound(self, alpha: float = ALPHA) -> float:
        return 1 - Tally(self.checked, self.checked - self.wrong).upper_bound(alpha)


def pool(in_draw_order: Sequence[Drawn], lowest_rate_before: Callable[[int | None], float]) -> Sample:
    """The part of the draw that reviewers have reached, thinned to the lowest rate that it was drawn at."""
    # A ruling made out of turn, under a filter or from a link, passes nothing over: it counts when its turn comes.
    passed = max((at for at, each in enumerate(in_draw_order) if each.was_next and each.outcome), default=-1)
    stop = next((at for at, each in enumerate(in_draw_order) if at > passed and not each.outcome), len(in_draw_order))
    reached, ahead = in_draw_order[:stop], in_draw_order[stop:]
    end = min((each.id for each in ahead if not each.is_enlargement), default=None)
    cutoff = min([lowest_rate_before(end), *(each.u for each in ahead if end is None or each.id < end)])
    members = [each for each in reached if each.u < cutoff and (end is None or each.id < end)]
    return Sample(sorted(members, key=lambda each: each.id), cutoff, end, list(reached))


def alpha_of(attempt: int) -> float:
    """These sum to ALPHA, so all attempts together are wrong no more often than that."""
    return ALPHA / (attempt * (attempt + 1))


def certificate_sizes() -> Iterator[int]:
    return (100 * 2**doublings for doublings in count())


def alarm_sizes() -> Iterator[int]:
    yield from (25, 50)
    yield from count(RECENT, RECENT)


def due(sizes: Iterator[int], members: Sequence[Drawn], last_size: int, last_number: int) -> tuple[int, int] | None:
    """The size and number of the next attempt, if the sample has reached a preset size beyond the last one."""
    met = next((at for at, each in enumerate(members) if not each.outcome), len(members))
    found = None
    for number, size in enumerate(sizes, 1):
        if size > met:
            break
        # A size that went by untested still uses up its number, or choosing when to look would pay.
        found = (size, max(number, last_number + 1)) if size > last_size else None
    return found


def thresholds(unlabelled_risks: Sequence[float]) -> list[float]:
    """Evenly spaced by the share of drafts that each lets through."""
    ranked = sorted(unlabelled_risks)
    return sorted({ranked[(step * len(ranked) - 1) // _STEPS] for step in range(1, _STEPS + 1) if ranked})


def below_each(members: Sequence[Drawn], candidates: Sequence[float]) -> list[Tally]:
    ranked = sorted((each for each in members if each.passes(1)), key=lambda each: each.risk or 0)
    risks = [each.risk or 0 for each in ranked]
    wrong_so_far = [0, *accumulate(each.outcome != "right" for each in ranked)]
    return [Tally(size, wrong_so_far[size]) for size in (bisect_right(risks, threshold) for threshold in candidates)]


def certify(
    members: Sequence[Drawn], candidates: Sequence[float], budget: float, attempt: int
) -> tuple[float, Tally] | None:
    """The most generous threshold that fixed-sequence testing certifies (Learn then Test, arXiv:2110.01052)."""
    alpha, steps = alpha_of(attempt), list(zip(candidates, below_each(members, candidates), strict=True))
    # The sequence ends at its first failure, so it starts where the sample is large enough to survive a few
    # errors. That depends on the risks alone, never on the rulings.
    possible = [step for step in steps if Tally(step[1].checked, 0).upper_bound(alpha) <= budget]
    certified = None
    for threshold, tally in possible:
        is_roomy = Tally(tally.checked, round(tally.checked * budget / 4)).upper_bound(alpha) <= budget
        if not (certified or is_roomy or tally.checked * 3 >= possible[-1][1].checked * 2):
            continue
        if tally.upper_bound(alpha) > budget:
            break
        certified = threshold, tally
    return certified


def broken(members: Sequence[Drawn], budget: float, attempt: int) -> Tally | None:
    """The spot checks that show the error to be above the budget: all of them, or the latest."""
    windows = [Tally.of(members), *([Tally.of(members[-RECENT:])] if len(members) > RECENT else [])]
    return next((tally for tally in windows if tally.lower_bound(alpha_of(attempt) / len(windows)) > budget), None)


def size_to_certify(passing: float, error: float, budget: float, last_size: int, last_number: int) -> int | None:
    """The first preset size that would do, if this share of it passes the threshold and errs at this rate."""
    number = last_number
    for position, size in zip(range(1, 13), certificate_sizes(), strict=False):
        if size > last_size:
            number, checked = max(position, number + 1), int(size * passing)
            if Tally(checked, round(checked * error)).upper_bound(alpha_of(number)) <= budget:
                return size
    return None
