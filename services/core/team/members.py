"""A project's members and their roles."""

from dataclasses import dataclass
from typing import cast

from sqlmodel import col, select, update

from db import tables
from services.core import accounts, events, projects
from services.core.accounts import Actor, Role
from services.core.errors import Conflict, Forbidden, NotFound, ProofdeskError
from services.core.projects import Work
from services.core.team import credentials, passwords


@dataclass(frozen=True, slots=True)
class Member:
    name: str
    role: Role


@dataclass(frozen=True, slots=True)
class Invited:
    name: str
    password: str | None  # None if the account already existed, and keeps its own


def members(actor: Actor, project: str) -> list[Member]:
    """In order of name."""
    with projects.reading(actor, project, "lead") as work:
        rows = (
            select(tables.Account.name, tables.Membership.role)
            .join(tables.Membership)
            .filter_by(project_id=work.project_id)
        )
        return [Member(name, cast(Role, role)) for name, role in work.session.exec(rows.order_by(tables.Account.key))]


def add(actor: Actor, project: str, name: str, role: Role, password: str | None = None) -> bool:
    """Gives the account this role, and says whether the account is new. A known one keeps its password."""
    name, password_hash = accounts.valid_name(name), password and passwords.hashed(password)
    with projects.writing(actor, project, "admin") as work:
        known = credentials.named(work.session, name)
        _set_role(work, known or _new_account(work, name, password_hash), role)
        return not known


def invite(actor: Actor, project: str, name: str, role: Role) -> Invited:
    """Adds a member, with a new password if the account is new. Unlike `add`, it never changes a member's role."""
    name, password = accounts.valid_name(name), passwords.new_password()
    password_hash = passwords.hashed(password)
    with projects.writing(actor, project, "admin") as work:
        known = credentials.named(work.session, name)
        if known and work.session.get(tables.Membership, (known.id, work.project_id)):
            raise Conflict("already_a_member", name=known.name)
        account = known or _new_account(work, name, password_hash)
        _set_role(work, account, role)
        return Invited(account.name, None if known else password)


def change_role(actor: Actor, project: str, seen: Member, role: Role | None) -> None:
    """With no role, removes the member. Refused if their role is no longer the one that the caller saw."""
    with projects.writing(actor, project, "admin") as work:
        account = member_named(work, seen.name)
        if work.session.get_one(tables.Membership, (account.id, work.project_id)).role != seen.role:
            raise Conflict("role_changed", name=account.name)
        _set_role(work, account, role)


def add_first(actor: Actor, project: str, name: str, password: str) -> None:
    """Makes the first person's account, as admin of every project, or it would lock its maker out of the others."""
    name, password_hash = accounts.valid_name(name), passwords.hashed(password)
    others = [each.name for each in projects.listed(actor)]
    with projects.writing(actor, project, "admin") as work:
        if credentials.named(work.session, name):  # an application's, whose tokens would become an admin's
            raise Conflict("account_exists", name=name)
        _set_role(work, _new_account(work, name, password_hash), "admin")
    for other in others:
        add(Actor(actor.name), other, name, "admin")


def start_project(actor: Actor, project: str) -> str:
    """Makes an empty project with the actor as its admin, and gives its name. The actor must be an admin somewhere."""
    projects.validate_name(project := project.strip())
    with projects.transaction(write=False) as session:
        accounts.roles_of(session, actor)  # refuses someone who is signed out
        if session.exec(select(tables.Project.id).filter_by(name=project)).first():
            raise Conflict("project_exists", project=project)
    with projects.writing(actor, project, "admin") as work:
        if actor.credential_id:
            events.record(work, "role_set", None, account=member_named(work, actor.name).id, role="admin")
    return project


def has_admin() -> bool:
    """Whether any project has one."""
    with projects.transaction(write=False) as session:
        return session.exec(select(tables.Membership).filter_by(role="admin")).first() is not None


def lacking_an_admin() -> list[str]:
    """The names of the projects that no account can manage."""
    with projects.transaction(write=False) as session:
        managed = select(tables.Membership.project_id).filter_by(role="admin")
        names = select(tables.Project.name).where(col(tables.Project.id).not_in(managed))
        return sorted(session.exec(names))


def has_passwords() -> bool:
    """Whether anyone can sign in without single sign-on."""
    with projects.transaction(write=False) as session:
        with_one = select(tables.Account.id).where(col(tables.Account.password_hash).is_not(None))
        return session.exec(with_one.limit(1)).first() is not None


def is_sign_in_required() -> bool:
    """False while there are no accounts, or only applications' accounts."""
    with projects.transaction(write=False) as session:
        return accounts.is_sign_in_required(session)


def remove(actor: Actor, project: str, name: str) -> None:
    """Takes the member out of this project. The account stays, with its other projects."""
    with projects.writing(actor, project, "admin") as work:
        _set_role(work, member_named(work, name), None)


def reset_password(actor: Actor, project: str, name: str, password: str) -> None:
    """Also signs the account out everywhere."""
    password_hash = passwords.hashed(password)
    with projects.writing(actor, project, "admin") as work:
        account = member_named(work, name)
        # Whoever sets the password can act as that account, in all its projects.
        theirs = select(tables.Project.name).join(tables.Membership).where(tables.Membership.account_id == account.id)
        own = accounts.roles_of(work.session, actor)
        if own is not None and any(own.get(other) != "admin" for other in work.session.exec(theirs)):
            raise Forbidden("member_elsewhere", name=account.name)
        account.password_hash, account.requires_sign_in = password_hash, True
        credentials.revoke_cookies(work.session, account, keep=actor.credential_id)
        credentials.log_everywhere(work.session, work.actor, account, "password_reset")
    passwords.forgive(name)


def sign_out_everywhere(actor: Actor, project: str, name: str) -> None:
    with projects.writing(actor, project, "admin") as work:
        account = member_named(work, name)
        credentials.revoke_cookies(work.session, account)
        events.record(work, "signed_out", None, account=account.id)


def member_named(work: Work, name: str) -> tables.Account:
    account = credentials.named(work.session, name)
    if not account or not work.session.get(tables.Membership, (account.id, work.project_id)):
        raise NotFound("no_such_member", name=name)
    return account


def _new_account(work: Work, name: str, password_hash: str | None) -> tables.Account:
    is_person = bool(password_hash) or "@" in credentials.key_of(name)  # single sign-on needs only an email address
    account = tables.Account(
        name=name, key=credentials.key_of(name), password_hash=password_hash, requires_sign_in=is_person
    )
    work.session.add(account)
    work.session.flush()
    return account


def _set_role(work: Work, account: tables.Account, role: Role | None) -> None:
    member = work.session.get(tables.Membership, (account.id, work.project_id))
    if member and member.role == role:
        return
    if member and member.role == "admin":
        admins = select(tables.Membership).filter_by(project_id=work.project_id, role="admin")
        if len(work.session.exec(admins).all()) == 1:
            raise ProofdeskError("last_admin", name=account.name)
    if role == "admin":  # an admin is what allows the server to listen on a network
        account.requires_sign_in = True
    if role:
        work.session.merge(tables.Membership(account_id=account.id, project_id=work.project_id, role=role))
    else:
        work.session.delete(member)
        # Or they would serve again, unnoticed, if the account were ever added back.
        tied = update(tables.Credential).filter_by(account_id=account.id, project_id=work.project_id)
        work.session.exec(tied.values(is_revoked=True))
    if role in (None, "viewer"):
        theirs = update(tables.Task).filter_by(project_id=work.project_id, assigned_to=account.name)
        work.session.exec(theirs.where(col(tables.Task.is_open)).values(assigned_to=None))
    events.record(work, "role_set", None, account=account.id, role=role)
