"""`proofdesk verify` and `proofdesk audit`."""

import argparse
import json
import sys

import cli
from cli.terminal import say
from services import accounts, audit
from services.wording import translate

_MOST_PROBLEMS = 20


def verify(arguments: argparse.Namespace) -> int:
    verified = audit.verify(accounts.local_actor(), arguments.project, arguments.head)
    for kind, number in verified.problems[:_MOST_PROBLEMS]:
        say(translate(f"verify.{kind}", number=number))
    if verified.problems:
        say(translate("verify.broken", count=len(verified.problems)))
        return cli.ROWS_REFUSED
    say(translate("verify.whole", count=verified.entries))
    print(verified.head)
    return cli.DONE


def report(arguments: argparse.Namespace) -> int:
    made = audit.report(accounts.local_actor(), arguments.project, arguments.id, arguments.version, arguments.language)
    is_json = arguments.format == "json" or (
        not arguments.format and arguments.output and arguments.output.suffix == ".json"
    )
    text = json.dumps(made, ensure_ascii=False, indent=2) + "\n" if is_json else audit.as_html(made, arguments.language)
    if arguments.output:
        arguments.output.write_text(text, encoding="utf-8")
    else:
        sys.stdout.write(text)
    return cli.DONE
