"""Accounts: who belongs to a project, and how they prove who they are."""

from services.core.team.credentials import COOKIE, COOKIE_LIFE, actor_of, has_accounts, redeem, sign_out, visitor
from services.core.team.members import (
    Invited,
    Member,
    add,
    add_first,
    change_role,
    has_admin,
    has_passwords,
    invite,
    is_sign_in_required,
    lacking_an_admin,
    members,
    remove,
    reset_password,
    sign_out_everywhere,
    start_project,
)
from services.core.team.passwords import change_password, new_password, sign_in
from services.core.team.single_sign_on import sign_in_by_provider
from services.core.team.tokens import Token, create_token, revoke_token, tokens

__all__ = [
    "COOKIE",
    "COOKIE_LIFE",
    "Invited",
    "Member",
    "Token",
    "actor_of",
    "add",
    "add_first",
    "change_password",
    "change_role",
    "create_token",
    "has_accounts",
    "has_admin",
    "has_passwords",
    "invite",
    "is_sign_in_required",
    "lacking_an_admin",
    "members",
    "new_password",
    "redeem",
    "remove",
    "reset_password",
    "revoke_token",
    "sign_in",
    "sign_in_by_provider",
    "sign_out",
    "sign_out_everywhere",
    "start_project",
    "tokens",
    "visitor",
]
