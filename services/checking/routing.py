"""Why a draft goes to a person. With no reason, it is approved automatically."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field

from services.checking import scorecard
from services.checking.critique import WORDING_FAULTS, Finding, Ratio, Reason, Tier


@dataclass(frozen=True, slots=True)
class Thresholds:
    risk: float
    dimensions: Mapping[str, float] = field(default_factory=lambda: dict(scorecard.DEFAULT_THRESHOLDS))


def reasons(
    findings: Sequence[Finding], ratios: Mapping[str, Ratio], risk: float, tier: Tier, thresholds: Thresholds
) -> Iterator[Reason]:
    """The most specific first: the review screen leads with it."""
    missed = [
        name for name, ratio in ratios.items() if scorecard.misses(name, ratio.value, thresholds.dimensions[name])
    ]
    decisive = [at for at, finding in enumerate(findings) if _is_decisive(finding)]
    decisive.sort(key=lambda at: findings[at].verdict != "contradicted")
    if "evidence_density" in missed:
        decisive += [
            at for at, finding in enumerate(findings) if finding.verdict == "unverified" and at not in decisive
        ]
    yield from (Reason("finding", finding=at) for at in decisive)
    if not any(finding.span for finding in findings):
        yield Reason("no_claim")
    for name in missed:
        ratio = ratios[name]
        yield Reason(
            name, {"count": str(ratio.count), "of": str(ratio.of), "limit": f"{thresholds.dimensions[name]:.0%}"}
        )
    if risk > thresholds.risk:
        yield Reason("risk", {"risk": f"{risk:.0%}", "limit": f"{thresholds.risk:.0%}"}, _weakest(findings))
    if tier == "high":
        yield Reason("high_tier")


def _is_decisive(finding: Finding) -> bool:
    """Whether a finding is a reason by itself. Loose wording alone counts through the evidence density."""
    if finding.verdict != "unverified":
        return finding.verdict == "contradicted"
    return finding.holds_value or any(fault.kind not in WORDING_FAULTS for fault in finding.faults)


def _weakest(findings: Sequence[Finding]) -> int | None:
    doubts = [(f.verdict != "supported", sum(end - start for start, end in f.unmatched)) for f in findings]
    return doubts.index(max(doubts)) if doubts else None
