"""Running a check under a policy, and storing it with what produced it."""

import logging
from collections import Counter
from collections.abc import Callable, Collection, Iterable, Iterator, Sequence
from contextlib import suppress
from dataclasses import asdict, dataclass, field, replace
from functools import partial
from typing import Any, TypeVar

from pydantic import TypeAdapter
from sqlmodel import Session, col, select

from db import tables
from services import checking, drafts, events, llm, nli, policy, precedents, projects, running
from services.accounts import AUTO, Actor
from services.checking import Check, Draft, Gate, Ratio, Reason, Source, scorecard
from services.checking.appraisal import Rubric
from services.checking.critic import Depth
from services.checking.precedents import Precedents
from services.errors import ProofdeskError
from services.policy import Policy
from services.projects import Work
from services.sources import library
from services.sources.search import Library

_BATCH = 50
_ROUNDS = 16  # of calls in a batch. The last may be part empty, so fewer would waste more of the endpoint
_STORED = TypeAdapter(Check)
_log = logging.getLogger(__name__)

T = TypeVar("T")
R = TypeVar("R")


@dataclass(frozen=True, slots=True)
class Checked:
    draft: Draft  # with the library's passages that the check read, which its evidence may point at
    check: Check


@dataclass(frozen=True, slots=True)
class Setup:
    """What a project checks its drafts with."""

    policy: Policy
    library: Library | None = None
    precedents: Precedents = field(default_factory=Precedents)
    caller: llm.Caller = field(default_factory=llm.Caller)
    depth: Depth = "by_tier"

    @classmethod
    def of(cls, work: Work, project: str, under: Policy | None = None) -> "Setup":
        under, caller = under or policy.in_force(work), llm.Caller(llm.InProject(project))
        return cls(under, library.index(work, under.glossary), precedents.in_force(work), caller)

    @classmethod
    def quick(cls, work: Work) -> "Setup":
        """For where there is no time for a model, as inside a transaction. The rules are enough to find evidence."""
        in_force = policy.in_force(work).model_copy(update={"checker": "fast", "running": running.Settings()})
        return cls(in_force, library.index(work, in_force.glossary))

    @property
    def client(self) -> llm.Client:
        return llm.Client(self.policy.llm, self.caller)

    @property
    def gate(self) -> Gate:
        under = self.policy
        return replace(
            under.gate,
            precedents=self.precedents,
            critic=llm.critic(self.client) if under.checker == "llm" else None,
            run=partial(running.run, under.running) if under.running.is_on else None,
            depth=self.depth,
        )

    def about(self, item_id: int) -> "Setup":
        """So that its calls are recorded on the item."""
        return replace(self, caller=replace(self.caller, item_id=item_id))

    def sourced(self, draft: Draft) -> Draft:
        return checking.with_library(draft, self.library.search) if self.library else draft


def batch_size(under: Policy) -> int:
    return under.llm.in_flight * _ROUNDS if under.checker == "llm" else _BATCH


def as_done(work: Callable[[T], R], each: Iterable[T], under: Policy) -> Iterator[R]:
    # More than may be in flight, so that the rules of the next items run while the model is busy.
    return llm.as_done(work, each, 2 * under.llm.in_flight)


def run_all(batch: Sequence[Draft], setup: Setup) -> list[Checked]:
    gate = setup.gate
    if gate.entail:
        # The model is far faster on full batches, and remembers. If this fails, so will the checks, and say why.
        with suppress(Exception):
            gate.entail([pair for draft in batch for pair in checking.entailment_pairs(setup.sourced(draft), gate)])
    if setup.policy.waits:
        return list(as_done(partial(run, setup=setup), batch, setup.policy))
    return [run(draft, setup) for draft in batch]


def run(draft: Draft, setup: Setup) -> Checked:
    """Never raises: a check that fails sends its item to a person."""
    try:
        draft = setup.sourced(draft)
        return Checked(draft, checking.check(draft, setup.gate))
    except Exception as error:
        if not isinstance(error, ProofdeskError | TimeoutError):
            _log.exception("A check failed")
        cause = error.kind if isinstance(error, ProofdeskError) else type(error).__name__
        return failed(draft, Reason("check_failed", {"cause": cause}))


def failed(draft: Draft, why: Reason) -> Checked:
    return Checked(draft, Check((), dict.fromkeys(scorecard.DIMENSIONS, Ratio(0, 0)), None, (), (why,)))


def trial(actor: Actor, project: str, draft: Draft, edited: Policy) -> Checked:
    """A check under a policy that is not saved yet. Nothing is stored."""
    if edited.waits:
        projects.require(actor, project, "admin")  # it spends the project's money, at any address that the policy names
    edited.prepare()
    with projects.reading(actor, project) as work:
        setup = Setup.of(work, project, edited)
    return run(draft, setup)


def store(
    work: Work, item: tables.Item, checked: Checked, under: Policy, *, purpose: str, draft_id: int | None = None
) -> int:
    """Records a check, of the item's current draft unless another is named, and gives its id."""
    work.session.add(row := _row(draft_id or item.draft_id, checked, under, purpose))
    work.session.flush()
    _tie_in(work, item, checked, row)
    return row.id


def store_all(work: Work, batch: Sequence[tuple[tables.Item, Checked, str]], under: Policy) -> None:
    """Each with its purpose. One flush for all holds the write lock far less long than one for each."""
    rows = [_row(item.draft_id, checked, under, purpose) for item, checked, purpose in batch]
    work.session.add_all(rows)
    work.session.flush()
    for (item, checked, _), row in zip(batch, rows, strict=True):
        _tie_in(work, item, checked, row)


def _row(draft_id: int, checked: Checked, under: Policy, purpose: str) -> tables.Check:
    check, sources, appraisal = checked.check, checked.draft.sources, checked.check.appraisal
    return tables.Check(
        draft_id=draft_id,
        purpose=purpose,
        route=check.route,
        result=_STORED.dump_python(check, mode="json", exclude_defaults=True),
        checker=under.checker,
        model=appraisal.model if appraisal else nli.model_name() if under.checker == "nli" else None,
        prompt_hash=appraisal.prompt_hash if appraisal else None,
        engine_version=checking.ENGINE_VERSION,
        risk_model_version=under.risk_model.version,
        policy_version=under.version,
        source_fingerprints=[drafts.sha256(source.passage) for source in sources],
    )


def _tie_in(work: Work, item: tables.Item, checked: Checked, row: tables.Check) -> None:
    check, sources, appraisal = checked.check, checked.draft.sources, checked.check.appraisal
    quoted = {evidence.source for finding in check.findings for evidence in finding.evidence}
    for position, source in enumerate(sources):
        if source.part_id:
            described = {name: getattr(source, name) for name in ("part_id", "date", "version", "grade", "status")}
            start, end = source.span
            work.session.add(
                tables.Passage(
                    check_id=row.id,
                    position=position,
                    start=start,
                    end=end,
                    is_evidence=position in quoted,
                    **described,
                )
            )
    if row.draft_id == item.draft_id:
        item.check_id = row.id
    if (
        appraisal
        and appraisal.rubric
        and row.purpose != "attempt"
        and not work.session.get(tables.Rubric, row.draft_id)
    ):
        _store_rubric(work, work.session.get_one(tables.Draft, row.draft_id), appraisal.rubric)
    events.record(work, "checked", item, actor=AUTO, draft=row.draft_id, check=row.id, route=row.route)


def _store_rubric(work: Work, draft: tables.Draft, rubric: Rubric) -> None:
    marks: dict[str, Any] = asdict(rubric) | {"author": draft.author or draft.model, "written_at": draft.written_at}
    work.session.add(tables.Rubric(draft_id=draft.id, project_id=work.project_id, item_id=draft.item_id, **marks))


def empty(row: tables.Check) -> None:
    """Leaves nothing that quotes the draft or its sources."""
    row.result = _STORED.dump_python(failed(Draft("", ""), Reason("erased")).check, mode="json")
    row.source_fingerprints = []


def result(row: tables.Check) -> Check:
    return _STORED.validate_python(row.result)


def load(session: Session, rows: Collection[tables.Check]) -> dict[int, Checked]:
    """Each check with the draft and the sources as it saw them."""
    own = drafts.load(session, {row.draft_id for row in rows})
    passages: dict[int, list[Source]] = {row.id: [] for row in rows}
    read = session.exec(
        select(tables.Passage, tables.Document, tables.Part)
        .select_from(tables.Passage)
        .join(tables.Part)
        .join(tables.Document)
        .where(col(tables.Passage.check_id).in_(passages))
        .order_by(col(tables.Passage.position))
    ).all()
    # Asked for apart, so that a long document is read once and not once for each passage.
    wanted = col(tables.SourceText.sha256).in_({part.sha256 for _, _, part in read})
    texts = {row.sha256: row.text for row in session.exec(select(tables.SourceText).where(wanted))} if read else {}
    for passage, document, part in read:
        now = library.as_source(document, part, texts[part.sha256], (passage.start, passage.end))
        passages[passage.check_id].append(
            replace(now, **passage.model_dump(include={"date", "version", "grade", "status"}))
        )
    unclosed = _failed_citations(session, passages)
    return {
        row.id: Checked(_with(own[row.draft_id], passages[row.id]), _less_closed(result(row), unclosed[row.id]))
        for row in rows
    }


def _with(draft: Draft, passages: list[Source]) -> Draft:
    return replace(draft, sources=(*draft.sources, *passages)) if passages else draft


def load_one(work: Work, check_id: int) -> Checked:
    return load(work.session, [work.session.get_one(tables.Check, check_id)])[check_id]


def _failed_citations(session: Session, check_ids: Collection[int]) -> Counter[int]:
    refuted = (
        select(tables.CitationCheck.check_id, tables.CitationCheck.finding)
        .join(tables.Ruling)
        .where(col(tables.CitationCheck.check_id).in_(check_ids), ~col(tables.CitationCheck.holds))
        .where(tables.ruling_stands())
    )
    return Counter(check_id for check_id, _ in session.exec(refuted.distinct()))


def _less_closed(check: Check, failed_citations: int) -> Check:
    """A point whose citation failed a spot check is not closed. The stored check stays as it was made."""
    if not failed_citations:
        return check
    closure = check.scorecard["logical_closure"]
    lowered = Ratio(max(0, closure.count - failed_citations), closure.of)
    return replace(check, scorecard={**check.scorecard, "logical_closure": lowered})


def show_on(item: tables.Item, check: Check | None) -> None:
    """Copies the figures that lists sort by onto the item."""
    item.route, item.risk = (check.route, check.risk) if check else (None, None)
    item.total = scorecard.total(check.scorecard) if check else None
    for name in scorecard.DIMENSIONS:
        setattr(item, name, check.scorecard[name].value if check else None)
    if check and any(reason.kind == "tier_pattern" for reason in check.reasons):
        item.tier = "high"
