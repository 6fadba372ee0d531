import datetime as dt
import io
import shlex

import pytest

import cli
from db import tables
from services import policy
from services.assurance import audit
from services.core import projects, team
from services.core.accounts import Actor
from services.core.errors import Forbidden, ProofdeskError, SignedOut
from services.items import listing
from services.items.listing import Filter

PASSWORD = "correct horse"


@pytest.fixture
def signed_in(ann):
    def add_and_sign_in(name, role, project="default"):
        team.add(ann, project, name, role, PASSWORD)
        return team.visitor(team.redeem(team.sign_in(name, PASSWORD)))

    return add_and_sign_in


def test_the_first_account_ends_guest_access_even_in_an_open_tab(signed_in):
    guest = team.visitor(None, "dee")
    assert projects.require(guest, "default") == "admin"
    signed_in("cy", "admin")
    for attempt in (lambda: team.visitor(None, "dee"), lambda: projects.require(guest, "default")):
        with pytest.raises(SignedOut):
            attempt()


def test_a_role_is_for_one_project_and_a_change_takes_effect_at_once(signed_in, submit, warranty, ann):
    submit(warranty("secret"), project="other")
    cy = signed_in("cy", "lead")
    assert [each.name for each in projects.listed(cy)] == ["default"]
    with pytest.raises(Forbidden):
        listing.page(cy, "other", Filter())
    team.add(ann, "default", "CY", "viewer")
    assert projects.require(cy, "default") == "viewer"
    team.remove(ann, "default", "cy")
    with pytest.raises(Forbidden):
        projects.require(cy, "default")
    assert audit.verify(ann, "default").entries == 3


def test_an_admin_may_start_a_project_but_not_take_over_an_account_from_another(signed_in):
    cy, dee = signed_in("cy", "admin"), signed_in("dee", "admin", "other")
    policy.save(cy, "new", policy.parse({"sample_rate": 0.5}), based_on=1)
    assert projects.require(cy, "new") == "admin"
    team.add(cy, "default", "dee", "viewer", "another password")
    with pytest.raises(Forbidden):
        team.reset_password(cy, "default", "dee", "another password")
    with pytest.raises(Forbidden):
        projects.require(team.actor_of("token", team.create_token(cy, "default", "dee")), "other")
    assert projects.require(dee, "other") == "admin" and team.sign_in("dee", PASSWORD)
    with pytest.raises(ProofdeskError, match="only admin"):
        team.remove(cy, "default", "cy")


def test_wrong_passwords_are_throttled_whether_or_not_the_name_exists(signed_in, monkeypatch):
    signed_in("cy", "admin")
    for name in ("cy", "nobody"):
        for _ in range(5):
            with pytest.raises(SignedOut, match="is wrong"):
                team.sign_in(name, "a wrong guess")
        with pytest.raises(SignedOut, match="Too many"):
            team.sign_in(name.upper(), PASSWORD)
    later = tables.now() + dt.timedelta(seconds=31)
    monkeypatch.setattr(tables, "now", lambda: later)
    assert team.sign_in("cy", PASSWORD)


def test_a_ticket_serves_once_and_a_new_password_signs_other_browsers_out(signed_in):
    here, there = signed_in("cy", "admin"), signed_in("cy", "admin")
    team.redeem(ticket := team.sign_in("cy", PASSWORD))
    team.change_password(here, PASSWORD, "battery staple")
    assert projects.require(here, "default") == "admin"
    for attempt in (
        lambda: team.redeem(ticket),
        lambda: projects.require(there, "default"),
        lambda: team.sign_in("cy", PASSWORD),
    ):
        with pytest.raises(SignedOut):
            attempt()


@pytest.mark.parametrize("claims", [{"email": "cy@example.com"}, {"email": "x@example.com", "email_verified": True}])
def test_a_provider_must_vouch_for_the_address_of_a_known_account(ann, claims):
    team.add(ann, "default", "cy@example.com", "viewer")
    with pytest.raises(SignedOut):
        team.sign_in_by_provider(claims)


def test_the_commands_need_no_terminal_and_store_no_secret(home, capsys, monkeypatch):
    def printed(*words):
        assert cli.main(words) == 0
        return capsys.readouterr().out.strip()

    assert cli.main(["serve", "--host", "0.0.0.0"]) == 2
    assert "users add" in capsys.readouterr().err
    password, token = printed("users", "add", "cy", "--role", "admin"), printed("tokens", "create", "cy")
    monkeypatch.setattr("sys.stdin", io.StringIO(f"{PASSWORD}\n"))
    assert printed("users", "add", "dee", "--role", "viewer", "--password-stdin") == ""
    assert team.sign_in("cy", password) and team.sign_in("dee", PASSWORD)
    assert printed("users", "list") == "admin\tcy\nviewer\tdee"
    stored = b"".join(path.read_bytes() for path in home.glob("*"))
    assert password.encode() not in stored and token.encode() not in stored
    printed("tokens", "revoke", printed("tokens", "list").split()[0])
    with pytest.raises(SignedOut):
        team.actor_of("token", token)


def test_the_first_account_is_told_of_the_projects_that_it_cannot_open(submit, warranty, capsys):
    submit(warranty("a"), project="help desk")
    assert cli.main(["users", "add", "cy", "--role", "admin"]) == 0
    [hint] = [line for line in capsys.readouterr().err.splitlines() if "has no admin" in line]
    assert cli.main(shlex.split(hint.partition(": proofdesk ")[2].replace("NAME", "cy"))) == 0
    assert team.lacking_an_admin() == []


def test_an_applications_account_asks_nobody_to_sign_in_and_does_not_open_the_network(ann, capsys):
    assert cli.main(["users", "add", "app", "--role", "lead", "--no-password"]) == 0
    assert "still needs no sign-in" in capsys.readouterr().err
    assert not team.is_sign_in_required() and not team.has_admin()
    guest = Actor("dee", is_guest=True)
    assert projects.require(guest, "default") == "admin"
    with pytest.raises(ProofdeskError, match="An application already has"):
        team.add_first(guest, "default", "APP", PASSWORD)
    assert not team.is_sign_in_required()


@pytest.mark.parametrize(
    "change",
    [
        lambda ann: team.add(ann, "other", "app", "admin"),
        lambda ann: team.add(ann, "default", "cy@example.com", "viewer"),
        lambda ann: team.add(ann, "default", "cy", "viewer", PASSWORD),
        lambda ann: team.reset_password(ann, "default", "app", PASSWORD),
    ],
)
def test_an_admin_a_password_or_an_email_address_turns_sign_in_on_for_good(ann, change):
    team.add(ann, "default", "app", "lead")
    change(ann)
    for member in team.members(ann, "default"):
        team.remove(ann, "default", member.name)
    assert team.is_sign_in_required()
    with pytest.raises(SignedOut):
        projects.require(Actor("dee", is_guest=True), "default")


def test_only_an_admin_starts_a_project_and_only_under_a_free_name(signed_in, ann):
    boss, lead = signed_in("boss", "admin"), signed_in("lee", "lead")
    with pytest.raises(Forbidden):
        team.start_project(lead, "legal")
    assert team.start_project(boss, " legal ") == "legal"
    assert team.members(ann, "legal") == [team.Member("boss", "admin")]
    for name, refusal in (("default", "already a project"), ("a/b", "cannot name a project")):
        with pytest.raises(ProofdeskError, match=refusal):
            team.start_project(boss, name)
