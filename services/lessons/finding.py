"""Finding lessons: by search, by likeness to an item, and by likeness to one another."""

import datetime as dt
from dataclasses import dataclass

from sqlmodel import col, select

from db import tables
from services import projects
from services.accounts import Actor
from services.checking.sentence import Sentence, coverage, read, weight
from services.checking.text import sentences
from services.lessons.lesson import STATUSES, Lesson
from services.projects import Work
from services.searching import folded

_RELEVANT = 0.6
_NEAR_DUPLICATE = 0.7
_TELLING_WORDS = 10  # a longer line is not held to more of its words


@dataclass(frozen=True, slots=True)
class Track:
    """What a lesson rests on, and whether its fault has come back."""

    source_items: list[str]
    came_back_in: list[str]
    last_back: dt.datetime | None


@dataclass(frozen=True, slots=True)
class _Entry:
    lesson: Lesson
    lines: tuple[Sentence, ...]


_loaded: dict[object, tuple[int, list[_Entry]]] = {}


def search(actor: Actor, project: str, query: str = "") -> list[Lesson]:
    """Those that have every word of the query, as typed or in another form. The newest first."""
    with projects.reading(actor, project) as work:
        return [entry.lesson for entry in _entries(work) if all(_has(entry.lesson, w) for w in query.split())]


def relevant(work: Work, question: str, answer: str = "", most: int = 3) -> list[Lesson]:
    """The active lessons that came from items like this one, the closest first."""
    if not (active := [entry for entry in _entries(work) if entry.lesson.status == "active"]):
        return []
    # Sentence by sentence, since a long answer has half the words of almost anything.
    asked = read(question).keys
    texts = [asked, *(asked | read(answer[start:end]).keys for start, end in sentences(answer))]
    anywhere = frozenset().union(*texts)

    def score(entry: _Entry) -> float:
        near = (line for line in entry.lines if _likeness(line, anywhere) >= _RELEVANT)
        return max((_likeness(line, keys) for line in near for keys in texts), default=0)

    scored = [(score(entry), entry.lesson) for entry in active]
    return [lesson for likeness, lesson in sorted(scored, key=lambda pair: -pair[0]) if likeness >= _RELEVANT][:most]


def near_duplicates(actor: Actor, project: str, lesson: Lesson) -> list[Lesson]:
    def is_near(one: Sentence, other: Sentence) -> bool:
        return min(coverage(one.full, other.keys), coverage(other.full, one.keys)) >= _NEAR_DUPLICATE

    own = read(lesson.wording.root_cause)
    others = (other for other in search(actor, project) if other.id != lesson.id and other.status == "active")
    return [other for other in others if is_near(own, read(other.wording.root_cause))]


def tracks(actor: Actor, project: str) -> dict[int, Track]:
    """By lesson. A fault is back when a check flags its claim again, or a later ruling joins the lesson."""
    with projects.reading(actor, project) as work:
        taught = (
            select(tables.LessonRuling.lesson_id, tables.Item.external_id)
            .join(tables.Ruling, col(tables.Ruling.id) == tables.LessonRuling.ruling_id)
            .where(tables.Ruling.project_id == work.project_id, tables.ruling_stands())
        )
        ruled = taught.add_columns(col(tables.Ruling.created_at)).join(
            tables.Item, col(tables.Item.id) == tables.Ruling.item_id
        )
        flagged = (
            taught.add_columns(col(tables.Repeat.created_at))
            .join(tables.Precedent, col(tables.Precedent.ruling_id) == tables.Ruling.id)
            .join(tables.Repeat, col(tables.Repeat.precedent_id) == tables.Precedent.id)
            .join(tables.Item, col(tables.Item.id) == tables.Repeat.item_id)
        )
        run = work.session.connection().execute
        sources: dict[int, dict[str, dt.datetime]] = {}
        repeats: dict[int, dict[str, dt.datetime]] = {}
        for found, query in ((sources, ruled.order_by(col(tables.Ruling.id))), (repeats, flagged)):
            for lesson_id, item_id, at in run(query):
                found.setdefault(lesson_id, {}).setdefault(item_id, at)
    return {id: _track(items, repeats.get(id, {})) for id, items in sources.items()}


def _track(ruled: dict[str, dt.datetime], flagged: dict[str, dt.datetime]) -> Track:
    back = {item_id: at for item_id, at in (ruled | flagged).items() if item_id != next(iter(ruled))}
    return Track(list(ruled), sorted(back, key=back.__getitem__), max(back.values(), default=None))


def _entries(work: Work) -> list[_Entry]:
    project = work.session.get(tables.Project, work.project_id)
    if not project or not project.knowledge_revision:
        return []
    revision, entries = _loaded.get(project.identity, (0, []))
    if revision != project.knowledge_revision:
        known = {entry.lesson: entry for entry in entries}
        rows = select(tables.Lesson).where(
            tables.Lesson.project_id == project.id, col(tables.Lesson.status).in_(STATUSES)
        )
        lessons = map(Lesson.of, work.session.exec(rows.order_by(col(tables.Lesson.id).desc())))
        entries = [
            known.get(lesson) or _Entry(lesson, tuple(map(read, lesson.about or [lesson.wording.root_cause])))
            for lesson in lessons
        ]
        _loaded[project.identity] = project.knowledge_revision, entries
    return entries


def _has(lesson: Lesson, word: str) -> bool:
    text = "\n".join([*lesson.wording.model_dump().values(), *lesson.about])
    return folded(word) in folded(text) or (word.isascii() and coverage(read(word).tokens, read(text).keys) == 1)


def _likeness(line: Sentence, keys: frozenset[str]) -> float:
    shared = coverage(line.full, keys) * weight(line.full)
    return shared / min(weight(line.full), _TELLING_WORDS) if shared >= 2 else 0
