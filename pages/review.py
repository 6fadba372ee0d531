"""Review: one task at a time, by keyboard."""

from dataclasses import asdict
from functools import partial
from typing import Any

import streamlit as st

from pages.widgets import certifying, filters, screen, scripts, tab
from pages.widgets.visit import Visit
from services import lessons, review
from services.core.errors import ProofdeskError
from services.items import evidence_requests, listing
from services.items.drafts import sha256
from services.models import llm
from services.pipeline import batches, queue_check
from services.review import deeper_check

_KEY = "review-screen"


def show(visit: Visit) -> None:
    with st.container(key="queue-filters", horizontal=True, width="content"):
        _suggest_a_critic(visit)  # outside the fragment, so that no key press waits for it
        narrowed = certifying.narrow(visit, filters.language_tier_and_tag(visit))
        # Outside the fragment too, so that it can have the whole page drawn again.
        connection = scripts.mount("connection", "connection", {}, on_regained_change=lambda: None)
    stay = tab.current()
    stay.on_leave["review"] = put_back = partial(review.put_back, visit.actor, visit.project)
    if stay.kept.get("review-filter", listing.Filter()) != narrowed:
        put_back()
    stay.kept["review-filter"] = narrowed
    _queue(visit, narrowed, connection["regained"])


def _suggest_a_critic(visit: Visit) -> None:
    if not queue_check.is_mostly_not_judged(visit.actor, visit.project):
        return
    why, icon = visit.t("not_judged.why"), ":material/info:"
    if not visit.may("admin"):
        with st.popover(visit.t("not_judged.short_ask"), icon=icon):
            st.markdown(f"{why} {visit.t('not_judged.ask')}")
    elif st.button(visit.t("not_judged.short"), help=why, icon=icon):
        review.put_back(visit.actor, visit.project)  # a leased item would be left out of the check
        visit.go("settings")


@st.fragment
def _queue(visit: Visit, narrowed: listing.Filter, reconnected_at: int | None) -> None:
    stay = tab.current()
    mount = partial(screen.mount, visit, _KEY, on_command=partial(_on_command, visit, stay))
    counts = review.counts(visit.actor, visit.project, narrowed)
    shown = stay.kept.pop("review-shown", None)
    task_id = review.next_task(visit.actor, visit.project, narrowed, shown) if counts.open else None
    last = review.last_action(visit.actor, visit.project)
    size = "many" if counts.is_capped else "open" if counts.matching == counts.open else "matching"
    data = {
        "reply": stay.kept.get("review-reply"),
        "reconnected_at": reconnected_at,  # so that the screen hears of it even if nothing else has changed
        "context": [visit.project, visit.actor.name, visit.language, asdict(narrowed)],
        "desk_key": sha256(f"{visit.actor.name}\n{visit.project}"),
        "queue": visit.t(f"review.{size}", **asdict(counts)),
        "last": last and _last_data(visit, last),
    }
    if task_id:
        data["deeper"] = _deeper(visit, task_id)  # first, so that a check which is done is in the view
        ready_id = review.hold_ready(visit.actor, visit.project, narrowed)
        mount(data | _task_data(visit, task_id) | {"ready": ready_id and _task_data(visit, ready_id)})
        return
    mount(data | {"empty": _why_empty(visit, counts), "skipped": counts.skipped})
    if not counts.open:
        with st.container(horizontal=True, horizontal_alignment="center"):
            visit.link("import", "link.import")
            visit.link("export", "link.export")


def _on_command(visit: Visit, stay: tab.Tab) -> None:
    """A command is state and not a trigger, so that a rerun which overtakes another cannot lose it."""
    command = st.session_state.to_dict()[_KEY]["command"]  # unlike a look-up by key, this is never interrupted
    if stay.is_open and command and command["id"] != stay.kept.get("review-reply", {}).get("id"):
        stay.kept["review-reply"] = {"id": command["id"], "error": _carry_out(visit, stay, command)}


def _carry_out(visit: Visit, stay: tab.Tab, command: dict[str, Any]) -> str | None:
    """Gives the error's message, if there is one."""
    actor, project = visit.actor, visit.project
    try:
        if command["type"] == "rule":
            ruling = review.parse(command["ruling"])
            review.rule(actor, project, command["task"], ruling, with_duplicates=command["duplicates"])
        elif command["type"] == "confirm":
            review.confirm(actor, project, command["task"])
        elif command["type"] == "skip":
            review.skip(actor, project, command["task"])
        elif command["type"] == "undo":
            review.undo(actor, project, review.Action(command["decision"], command["item_id"], command["ruling_id"]))
        elif command["type"] == "deepen" and deeper_check.begin(actor, project, command["task"]):
            job = llm.in_background(lambda: deeper_check.check(actor, project, command["task"]))
            stay.kept["review-deeper"] = command["task"], job
        elif command["type"] == "restore":
            review.restore_skipped(actor, project)
    except ProofdeskError as error:
        return error.message(visit.language)
    if shown := command.get("shown"):
        stay.kept["review-shown"] = shown
    return None


def _deeper(visit: Visit, task_id: int) -> dict[str, Any] | None:
    """How the deeper check of this task stands, if one was asked for."""
    asked_for, job = tab.current().kept.get("review-deeper", (None, None))
    if asked_for != task_id:
        return None
    if not job.done():
        return {"is_running": True}
    try:
        job.result()
    except ProofdeskError as error:
        return {"message": error.message(visit.language)}
    return {"message": visit.t("review.deeper_done")}


def _task_data(visit: Visit, task_id: int) -> dict[str, Any]:
    task = review.view(visit.actor, visit.project, task_id)
    draft = screen.draft_data(visit, task.item, task.draft, task.citations_confirmed, task.claims)
    for position, findings in task.supplied.items():
        draft["sources"][position]["supplied_for"] = findings
    if task.why_served:
        draft["why_served"] = task.why_served.message(visit.language)
    if task.is_tie_break:
        draft["reasons"].insert(0, visit.t("reason.tie_break"))
    if task.opened_by:
        draft["reasons"].insert(0, visit.t("reason.reopened", reviewer=task.opened_by))
    complaints = [said.message(visit.language) for said in reversed(task.item.complaints)]
    draft["reasons"][:0] = draft["complaints"] = complaints
    draft["similar"] = [
        {
            "answer": each.answer,
            "caveat": each.caveat,
            "about": visit.t("feedback.approved_for", question=each.question, reviewer=each.reviewer),
        }
        for each in task.similar
    ]
    earlier = [
        visit.t(
            "review.earlier",
            decision=visit.t(f"ruled.{ruling.decision}"),
            reviewer=ruling.reviewer,
            note=ruling.note or "",
        )
        for ruling in task.item.rulings
        if not ruling.is_undone
    ]
    related = [{"id": lesson.id, **lesson.wording.model_dump()} for lesson in task.lessons]
    return {
        "draft": draft | {"url": visit.item_url(task.item.id), "earlier": earlier, "lessons": related},
        "citations": task.citations,
        "causes": [_cause(visit, cause) for cause in lessons.CAUSES],
        "lesson_required": task.lesson_required,
        "request": asdict(task.request) | {"due": task.request.due.isoformat()},
        "due_dates": [day.isoformat() for day in evidence_requests.due_dates()],
        "task": task.id,
        "duplicates": task.duplicates,
        "storage_key": sha256(f"{visit.actor.name}\n{visit.project}\n{task.item.id}\n{task.draft.draft.question}"),
    }


def _cause(visit: Visit, cause: str) -> dict[str, Any]:
    # The screen fills in the claim, since the reviewer may yet mark or change another.
    prefilled = {part: visit.t(f"prefilled_{part}.{cause}", claim="{claim}") for part in lessons.Wording.model_fields}
    return {"name": cause, "label": visit.t(f"cause.{cause}"), "lesson": prefilled}


def _last_data(visit: Visit, last: review.Action) -> dict[str, Any]:
    key = "last_many" if last.items > 1 else "last_spot_check" if last.was_spot_check else "last"
    said = {"decision": visit.t(f"ruled.{last.decision}"), "item": last.item_id, "others": last.items - 1}
    return asdict(last) | {
        "label": visit.t("review.last_only_sampled" if last.effect else f"review.{key}", **said),
        "effect": last.effect and last.effect.message(visit.language),
    }


def _why_empty(visit: Visit, counts: review.QueueCounts) -> str:
    if counts.skipped:
        return visit.t("review.all_skipped", count=counts.skipped)
    if counts.matching:
        return visit.t("review.all_leased")
    if counts.open:
        return visit.t("review.none_match")
    return visit.t("review.still_checking" if batches.pending(visit.actor, visit.project) else "review.empty")
