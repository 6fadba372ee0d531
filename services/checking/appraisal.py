"""What models said of a draft, kept with its check."""

from dataclasses import dataclass


@dataclass(frozen=True, slots=True)
class Remark:
    """One model's vote on one claim, as it gave it."""

    claim: tuple[int, int]
    role: str
    model: str
    verdict: str
    reason: str
    invented: tuple[str, ...] = ()  # its quotes that no source has


@dataclass(frozen=True, slots=True)
class Principle:
    text: str
    result: str  # pass, fail or unknown
    reason: str


@dataclass(frozen=True, slots=True)
class Rubric:
    problem_solved: bool
    factual_accuracy: bool
    tone_and_style_compliance: bool
    contains_hallucination: bool
    overall_assessment: str
    suggestion_for_improvement: str | None


@dataclass(frozen=True, slots=True)
class Appraisal:
    model: str
    prompt_hash: str
    remarks: tuple[Remark, ...] = ()
    principles: tuple[Principle, ...] = ()
    rubric: Rubric | None = None
