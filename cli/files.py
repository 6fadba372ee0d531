"""`proofdesk import`, `proofdesk export` and `proofdesk report`."""

import argparse
import datetime as dt
import sys
import time
from collections import Counter
from collections.abc import Iterator
from contextlib import nullcontext
from pathlib import Path

import cli
from cli.checking import documents, mapping_of
from cli.terminal import opened, replaced, say
from services import policy, review
from services.core import accounts, projects
from services.core.accounts import Actor
from services.core.errors import ProofdeskError
from services.core.times import stamp
from services.core.wording import translate
from services.intake import mappings, notices, reports
from services.items import library
from services.items.listing import Filter
from services.pipeline import importing, jobs
from services.reports import export as exports
from services.reports.export import report as report_files


def import_file(arguments: argparse.Namespace) -> int:
    progress = importing.Progress()
    shown, shown_at = "", time.monotonic()

    def show() -> None:
        nonlocal shown, shown_at
        if time.monotonic() - shown_at >= 1 and (status := progress.status()) != shown:
            say(status)
            shown, shown_at = status, time.monotonic()

    actor, tally, mapping = accounts.local_actor(), Counter[str](), mapping_of(arguments)
    refused_file: Path | None = arguments.refused
    with opened(arguments.file) as file:
        if refused_file and refused_file.resolve() == Path(arguments.file).resolve():
            raise ProofdeskError("refused_is_input")
        if arguments.checker:
            chosen = policy.choose_checker(actor, arguments.project, arguments.checker)
            say(translate("cli.checker_chosen", checker=chosen.checker, version=chosen.version))
        for document in documents(arguments.sources, tally):
            _add_document(actor, arguments.project, document, read_again=arguments.read_again)
        upload = importing.Upload(file, Path(arguments.file).name, mapping)
        for warning in _warnings(actor, arguments.project, upload):
            say(warning)
        with jobs.worker(only=arguments.project):
            importing.import_file(actor, arguments.project, upload, progress, show)

    refused = progress.refused
    for refusal in refused.listed:
        say(refusal.message())
    if len(refused) > len(refused.listed):
        say(translate("cli.more_refused", count=len(refused) - len(refused.listed)))
    if any(each.error.kind == "row_no_answer" for each in refused.listed) and not importing.can_draft(
        actor, arguments.project
    ):
        say(translate("cli.drafting_needs_model"))
    if progress.renamed:
        say(translate("cli.read_as", pairs=", ".join(f"{own}={name}" for name, own in progress.renamed.items())))
    say("\n".join([progress.summary(), *progress.warnings()]))
    queue = review.counts(actor, arguments.project, Filter())
    say(translate("cli.many_in_queue" if queue.is_capped else "cli.in_queue", count=queue.open))
    if refused_file:
        with replaced(refused_file) as file:
            refused.write(file)
    return cli.ROWS_REFUSED if refused or tally["refused"] else cli.DONE


def _add_document(actor: Actor, project: str, document: library.File, *, read_again: bool) -> None:
    added = library.add(actor, project, document, library.Description())
    if added.is_outdated and read_again:
        rechecked = library.read_again(actor, project, [document])
        say(f"{added.name}: {translate('library.were_read_again', count=len(rechecked))}")
    else:
        say(added.message())


def _warnings(actor: Actor, project: str, upload: importing.Upload) -> Iterator[str]:
    file, has_library = upload.file, bool(library.documents(actor, project))
    if written := reports.read(file, upload.name, upload.mapping.encoding):
        yield from written.warnings(has_library=has_library)
        return
    mapping, questions = mappings.recall(actor, project, file, upload.mapping), importing.can_draft(actor, project)
    for notice in notices.before_import(file, mapping, has_library=has_library, questions=questions):
        yield notice.message()


def export(arguments: argparse.Namespace) -> int:
    actor = accounts.local_actor()
    known = [project.name for project in projects.listed(actor)]
    if arguments.project not in (*known, projects.DEFAULT):
        # A slip in the name must not pass for "nothing is approved".
        say(translate("cli.no_such_project", project=arguments.project, known=", ".join(known) or "-"))
    output: Path | None = arguments.output
    suffix = output.suffix.lower()[1:] if output else ""
    selection = exports.Selection(
        arguments.what,
        arguments.format or (suffix if suffix in ("csv", "xlsx") else "jsonl"),
        since=arguments.since and _midnight(arguments.since),
        before=arguments.until and _midnight(arguments.until) + dt.timedelta(days=1),
        by_people=arguments.by_people,
        only_new=arguments.new,
    )
    if output:
        with replaced(output) as file:
            written = exports.write(actor, arguments.project, selection, file)
    elif selection.format == "xlsx" and sys.stdout.isatty():
        raise ProofdeskError("export_to_terminal")
    else:
        written = exports.write(actor, arguments.project, selection, sys.stdout.buffer)
    say(translate("cli.exported", what=translate(f"export_what.{selection.what}"), count=written.rows))
    if selection.only_new:
        key, since = ("cli_since", stamp(written.new_since)) if written.new_since else ("cli_first", "")
        say(translate(f"only_new.{key}", format=selection.format.upper(), time=since))
    if written.cut_cells:
        say(translate("export.cut", count=written.cut_cells))
    return cli.DONE


def report(arguments: argparse.Namespace) -> int:
    output: Path | None = arguments.output
    format: report_files.Format = arguments.format or ("docx" if output and output.suffix.lower() == ".docx" else "md")
    if format == "docx" and not output and sys.stdout.isatty():
        raise ProofdeskError("report_to_terminal")
    with replaced(output) if output else nullcontext(sys.stdout.buffer) as file:
        report_files.write(accounts.local_actor(), arguments.project, arguments.id, format, file, arguments.language)
    return cli.DONE


def _midnight(day: dt.date) -> dt.datetime:
    """In UTC, as the exported times are."""
    return dt.datetime.combine(min(day, dt.date(9000, 1, 1)), dt.time(), dt.UTC)
