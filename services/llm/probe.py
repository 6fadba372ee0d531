"""The connection test."""

import time
from dataclasses import dataclass

from services import projects
from services.accounts import Actor
from services.llm import endpoints
from services.llm.client import Caller, Client, Question
from services.llm.ledger import InProject
from services.llm.replies import Failed, Shape
from services.llm.settings import Settings

_MOST_SECONDS = 20


class _Pong(Shape):
    ok: bool


@dataclass(frozen=True, slots=True)
class Probe:
    model: str
    seconds: float
    failure: Failed | None


def probe(actor: Actor, project: str, settings: Settings, endpoint: str) -> Probe:
    """Makes one small call, under settings that need not be saved yet."""
    projects.require(actor, project, "admin")
    model = endpoints.connect(settings, endpoint).model
    client = Client(
        settings.model_copy(update={"seconds": min(settings.seconds, _MOST_SECONDS)}), Caller(InProject(project))
    )
    started, failure = time.monotonic(), None
    try:
        client.ask(Question(endpoint, "test", {}, _Pong), afresh=True)
    except Failed as error:
        failure = error
    return Probe(model, time.monotonic() - started, failure)
