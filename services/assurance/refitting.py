"""Refitting the risk model on a project's own rulings."""

import hashlib
import json
from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np
from numpy.typing import NDArray
from scipy import optimize, special
from sqlmodel import col, select

from db import tables
from services import checking, policy
from services.assurance import evaluation
from services.checking.risk import Features, RiskModel
from services.core import projects
from services.core.accounts import Actor
from services.core.errors import ProofdeskError
from services.core.projects import Work
from services.items import checks
from services.policy import Policy

LEAST_OF_EACH = 10  # right and wrong rulings, both to fit on and to test on
_MOST_RULINGS = 5000
_PULL = 1.0  # of each coefficient towards the shipped one, so that a few rulings move it only a little
_PULL_OF_INTERCEPT = 0.1
_SURE = 1.645  # standard errors: a gain this large is luck one time in twenty

Array = NDArray[np.float64]


@dataclass(frozen=True, slots=True)
class Example:
    features: Features
    is_wrong: bool
    is_held_out: bool


@dataclass(frozen=True, slots=True)
class Refit:
    model: RiskModel
    fitted_on: int
    tested_on: int
    auroc: tuple[float, float]  # on the held-out rulings: of the model in force, and of the new one
    log_loss: tuple[float, float]
    is_better: bool


def refit(actor: Actor, project: str, *, based_on: int | None = None) -> Refit:
    """Adopts the new model if it does better. That starts a new gate, which only later drafts can certify."""
    with projects.reading(actor, project, "admin") as work:
        in_force = policy.in_force(work)
        examples, recent = _examples(work, in_force), _recent(work, in_force)
    shipped = checking.shipped_model(in_force.checker)
    result = contest(examples, shipped, in_force.risk_model)
    if result.is_better:
        model = replace(result.model, threshold=_same_workload(recent, in_force, result.model))
        refitted = in_force.changed(refits=in_force.refits | {shipped.version: model}, risk_threshold=None)
        policy.save(actor, project, refitted, based_on=based_on or in_force.version)
    return result


def contest(examples: Sequence[Example], shipped: RiskModel, in_force: RiskModel) -> Refit:
    """Fits a risk model, and compares it with the one in force on the examples that were held out."""
    unseen, seen = ([each for each in examples if each.is_held_out == side] for side in (True, False))
    if min(sum(e.is_wrong == kind for e in part) for part in (seen, unseen) for kind in (True, False)) < LEAST_OF_EACH:
        wrong = sum(each.is_wrong for each in examples)
        raise ProofdeskError("too_few_rulings", right=len(examples) - wrong, wrong=wrong, least=LEAST_OF_EACH * 4)
    model, labels = _fit(seen, shipped), [each.is_wrong for each in unseen]
    risks = np.array([[each.risk(e.features) for e in unseen] for each in (in_force, model)]).clip(1e-4, 1 - 1e-4)
    old_area, new_area = (evaluation.auroc(row.tolist(), labels) or 0 for row in risks)
    old_loss, new_loss = -np.log(np.where(labels, risks, 1 - risks))
    gain = old_loss - new_loss
    is_better = bool(gain.mean() > _SURE * gain.std(ddof=1) / len(gain) ** 0.5 and new_area >= old_area)
    losses = float(old_loss.mean()), float(new_loss.mean())
    return Refit(model, len(seen), len(unseen), (old_area, new_area), losses, is_better)


def _fit(examples: Sequence[Example], shipped: RiskModel) -> RiskModel:
    intercepts, coefficients = dict(shipped.intercepts), dict(shipped.coefficients)
    for shape in {each.features.shape for each in examples}:
        own, names = [each for each in examples if each.features.shape == shape], list(coefficients[shape])
        x = np.array([[1, *(each.features.values.get(name, 0) for name in names)] for each in own])
        prior = np.array([intercepts[shape], *coefficients[shape].values()])
        intercepts[shape], *slopes = _logistic(x, np.array([each.is_wrong for each in own], dtype=float), prior)
        coefficients[shape] = dict(zip(names, slopes, strict=True))
    firm = [each.is_wrong for each in examples if each.features.has_firm_fault]
    floor = round((sum(firm) + 10 * shipped.firm_fault) / (len(firm) + 10), 3)  # the shipped one counts as ten rulings
    version = hashlib.sha256(json.dumps([intercepts, coefficients, floor]).encode()).hexdigest()[:8]
    return replace(shipped, version=version, firm_fault=floor, intercepts=intercepts, coefficients=coefficients)


def _logistic(x: Array, y: Array, prior: Array) -> list[float]:
    """No coefficient goes below zero, so that every driver can still be shown as a cause."""
    pull = np.array([_PULL_OF_INTERCEPT, *[_PULL] * (len(prior) - 1)])

    def loss(weights: Array) -> tuple[float, Array]:
        logits, apart = x @ weights, weights - prior
        value = (np.logaddexp(0, logits) - y * logits).sum() + pull @ apart**2 / 2
        return float(value), x.T @ (special.expit(logits) - y) + pull * apart

    bounds = [(None, None), *[(0, None)] * (len(prior) - 1)]
    fitted = optimize.minimize(loss, prior, jac=True, bounds=bounds, method="L-BFGS-B")
    return [round(float(weight), 3) for weight in fitted.x]


def _examples(work: Work, under: Policy) -> list[Example]:
    rows = work.session.exec(
        select(tables.Check, tables.Ruling.decision, tables.Attachment.sha256)
        .select_from(tables.Ruling)
        .join(tables.Task)
        .join(tables.Check)
        .outerjoin(
            tables.Attachment,
            (col(tables.Attachment.draft_id) == tables.Check.draft_id) & (col(tables.Attachment.position) == 0),
        )
        .where(tables.Ruling.project_id == work.project_id, tables.Ruling.manner == "single", tables.ruling_stands())
        .where(tables.Ruling.decision != "need_evidence", *_comparable(under))
        .order_by(col(tables.Ruling.id).desc())
        .limit(_MOST_RULINGS)
    )
    latest: dict[int, Example] = {}
    for row, decision, first_source in rows:
        if features := checks.result(row).features:
            # Drafts over one source are alike, so they stay on one side. A draft is on the same side at every refit.
            group = int(first_source, 16) if first_source else row.draft_id
            latest.setdefault(row.draft_id, Example(features, decision != "approve", group % 3 == 0))
    return list(latest.values())


def _recent(work: Work, under: Policy) -> list[Features]:
    """Of the latest drafts whose route was left to the threshold."""
    rows = work.session.exec(
        select(tables.Check)
        .join(tables.Lot, col(tables.Lot.check_id) == tables.Check.id)
        .where(tables.Lot.project_id == work.project_id, tables.Lot.passes_rules, *_comparable(under))
        .order_by(col(tables.Lot.id).desc())
        .limit(_MOST_RULINGS)
    )
    return [features for row in rows if (features := checks.result(row).features)]


def _comparable(under: Policy) -> list[bool]:
    """Another checker or engine measured other features."""
    return [tables.Check.checker == under.checker, tables.Check.engine_version == checking.ENGINE_VERSION]


def _same_workload(recent: Sequence[Features], under: Policy, model: RiskModel) -> float:
    passed = sum(under.risk_model.risk(features) <= under.thresholds.risk for features in recent)
    return sorted(model.risk(features) for features in recent)[passed - 1] if passed else 0.0
