"""Scores a policy on rows that people have labelled."""

from collections import Counter
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from itertools import groupby

from services.core.errors import ProofdeskError
from services.intake import Submission
from services.items import faults
from services.items.checks import Checked

_BINS = 5
_AUTO_SHARES = (0.1, 0.2, 0.3, 0.4, 0.5, 0.6, 0.7, 0.8, 0.9)
_LABELS = {"true": True, "1": True, "yes": True, "review": True, "false": False, "0": False, "no": False, "auto": False}


@dataclass(frozen=True, slots=True)
class Result:
    id: str
    wrong: bool
    is_auto: bool
    risk: float
    kinds: frozenset[str]
    entities: tuple[int, int]  # how many are at fault, and of how many
    claims: tuple[int, int]


@dataclass(frozen=True, slots=True)
class Bin:
    rows: int
    mean_risk: float
    share_wrong: float


@dataclass(frozen=True, slots=True)
class OperatingPoint:
    risk_threshold: float
    auto_share: float
    auto_error: float


@dataclass(frozen=True, slots=True)
class Report:
    """A figure with nothing to divide by is None. Precision and recall are of sending wrong rows to review."""

    rows: int
    wrong: int
    auroc: float | None
    precision: float | None
    recall: float | None
    auto_share: float | None
    auto_error: float | None
    calibration_error: float | None
    entity_fault_rate: float | None
    claim_fault_rate: float | None
    item_fault_rate: float | None
    calibration: list[Bin]
    by_risk_alone: list[OperatingPoint]
    faults: dict[str, dict[str, int]]  # by kind: the clean and the wrong rows that have it


def label(submission: Submission) -> bool:
    """Whether the row is wrong, from `gold.wrong`, `gold.route` or `wrong`."""
    gold = submission.metadata.get("gold")
    given = gold.get("wrong", gold.get("route")) if isinstance(gold, dict) else submission.metadata.get("wrong")
    if (text := str(given).strip().lower()) not in _LABELS:
        raise ProofdeskError("row_no_label")
    return _LABELS[text]


def result(id: str, wrong: bool, checked: Checked) -> Result:
    check, found = checked.check, faults.of(checked)
    risk = 1.0 if check.risk is None else check.risk
    return Result(id, wrong, check.route == "auto", risk, found.kinds, found.entities, found.claims)


def report(results: Sequence[Result]) -> Report:
    """How well the routes and risks of these checks agree with their labels."""
    auto = [each for each in results if each.is_auto]
    wrong, missed = sum(each.wrong for each in results), sum(each.wrong for each in auto)
    ranked = sorted(results, key=lambda each: each.risk)
    bins = calibration((each.risk, each.wrong) for each in results)
    kinds = Counter((kind, each.wrong) for each in results for kind in each.kinds)
    return Report(
        rows=len(results),
        wrong=wrong,
        auroc=auroc([each.risk for each in results], [each.wrong for each in results]),
        precision=_share(wrong - missed, len(results) - len(auto)),
        recall=_share(wrong - missed, wrong),
        auto_share=_share(len(auto), len(results)),
        auto_error=_share(missed, len(auto)),
        calibration_error=_share(sum(b.rows * abs(b.mean_risk - b.share_wrong) for b in bins), len(results)),
        entity_fault_rate=_share(sum(each.entities[0] for each in results), sum(each.entities[1] for each in results)),
        claim_fault_rate=_share(sum(each.claims[0] for each in results), sum(each.claims[1] for each in results)),
        item_fault_rate=_share(sum(bool(each.kinds) for each in results), len(results)),
        calibration=bins,
        by_risk_alone=_operating_points(ranked),
        faults={
            kind: {"clean": kinds[kind, False], "wrong": kinds[kind, True]} for kind in sorted({k for k, _ in kinds})
        },
    )


def auroc(risks: Sequence[float], wrong: Sequence[bool]) -> float | None:
    """The chance that a wrong row has a higher risk than a clean one, a tie counting half."""
    wins = clean_below = 0.0
    for _, group in groupby(sorted(zip(risks, wrong, strict=True)), lambda pair: pair[0]):
        tied = Counter(is_wrong for _, is_wrong in group)
        wins += tied[True] * (clean_below + tied[False] / 2)
        clean_below += tied[False]
    return _share(wins, clean_below * sum(wrong))


def calibration(rows: Iterable[tuple[float, bool]]) -> list[Bin]:
    """From each row's risk and whether it is wrong."""
    return [_bin(list(group)) for _, group in groupby(sorted(rows), lambda row: min(int(row[0] * _BINS), _BINS - 1))]


def _share(part: float, whole: float) -> float | None:
    return part / whole if whole else None


def _bin(rows: list[tuple[float, bool]]) -> Bin:
    return Bin(len(rows), sum(risk for risk, _ in rows) / len(rows), sum(wrong for _, wrong in rows) / len(rows))


def _operating_points(ranked: list[Result]) -> list[OperatingPoint]:
    thresholds = dict.fromkeys(ranked[int(share * len(ranked))].risk for share in _AUTO_SHARES if ranked)
    below = ((limit, _bin([(each.risk, each.wrong) for each in ranked if each.risk <= limit])) for limit in thresholds)
    return [OperatingPoint(threshold, passed.rows / len(ranked), passed.share_wrong) for threshold, passed in below]
