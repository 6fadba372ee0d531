"""Lessons, and the requests for evidence."""

from typing import Annotated, Literal

from fastapi import APIRouter, Query

from api.door import Call
from services import evidence_requests, lessons

router = APIRouter(tags=["knowledge"])


class NewLesson(lessons.Wording):
    cause: lessons.Cause = "other"


@router.get("/lessons")
def list_lessons(
    call: Call,
    search: Annotated[str, Query(max_length=200)] = "",
    before: Annotated[int | None, Query(description="The id of the last lesson of the page before")] = None,
) -> list[lessons.Lesson]:
    """The newest first, 200 at a time."""
    return [each for each in lessons.search(call.actor, call.project, search) if before is None or each.id < before][
        :200
    ]


@router.post("/lessons")
def add_lesson(call: Call, body: NewLesson) -> dict[Literal["id"], int]:
    """A lesson with the same words is not added twice."""
    return {"id": lessons.add(call.actor, call.project, body.cause, lessons.Wording.parse(body.model_dump()))}


@router.get("/requests")
def list_evidence_requests(call: Call) -> list[evidence_requests.Open]:
    return evidence_requests.listed(call.actor, call.project)
