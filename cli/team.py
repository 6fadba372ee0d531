"""`proofdesk users` and `proofdesk tokens`. Neither needs a terminal."""

import argparse
import getpass
import shlex
import sys

import cli
from cli.terminal import printable, say
from services.core import accounts, team
from services.core.wording import translate


def add(arguments: argparse.Namespace) -> int:
    password = None if arguments.no_password else _password(arguments)
    was_required = team.is_sign_in_required()
    is_new = team.add(accounts.local_actor(), arguments.project, arguments.name, arguments.role, password)
    say(translate("team.added" if is_new else "team.role_set", **vars(arguments)))
    if not team.is_sign_in_required():
        say(translate("team.stays_open"))
    elif not team.has_passwords():
        say(translate("team.nobody_has_a_password"))
    elif not was_required:
        say(translate("team.must_sign_in"))
        name_closed_projects()
    if is_new and password and not arguments.password_stdin:
        _show(password)
    return cli.DONE


def name_closed_projects() -> None:
    """With sign-in on, a project that a command made has no members, so no browser can open it."""
    for project in team.lacking_an_admin() if team.is_sign_in_required() else ():
        say(translate("team.no_admin", project=project, quoted=shlex.quote(project)))


def reset(arguments: argparse.Namespace) -> int:
    team.reset_password(accounts.local_actor(), arguments.project, arguments.name, password := _password(arguments))
    if not arguments.password_stdin:
        _show(password)
    return cli.DONE


def remove(arguments: argparse.Namespace) -> int:
    team.remove(accounts.local_actor(), arguments.project, arguments.name)
    return cli.DONE


def users(arguments: argparse.Namespace) -> int:
    for member in team.members(accounts.local_actor(), arguments.project):
        print(f"{member.role}\t{member.name}")
    return cli.DONE


def create_token(arguments: argparse.Namespace) -> int:
    print(team.create_token(accounts.local_actor(), arguments.project, arguments.name, arguments.label))
    return cli.DONE


def revoke_token(arguments: argparse.Namespace) -> int:
    team.revoke_token(accounts.local_actor(), arguments.project, arguments.id)
    return cli.DONE


def tokens(arguments: argparse.Namespace) -> int:
    for token in team.tokens(accounts.local_actor(), arguments.project):
        print(f"{token.id}\t{token.account}\t{token.created_at:%Y-%m-%d}\t{printable(token.label)}")
    return cli.DONE


def _password(arguments: argparse.Namespace) -> str:
    if not arguments.password_stdin:
        return team.new_password()
    return getpass.getpass() if sys.stdin.isatty() else sys.stdin.readline().rstrip("\r\n") or " "


def _show(password: str) -> None:
    say(translate("team.password_once"))
    print(password)
