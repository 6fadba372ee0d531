"""Work that a server does once, and that every test would do again. None of it changes a result."""

from functools import cache, partial

import argon2
import sqlalchemy
from sqlalchemy.engine.default import DefaultDialect
from streamlit.components.v2 import manifest_scanner

from db import engine
from services.core.team import passwords


def compile_each_statement_once():
    """Each test has an engine of its own, and SQLAlchemy keeps compiled statements by engine and dialect object."""
    DefaultDialect.__eq__ = lambda one, other: type(one) is type(other)
    DefaultDialect.__hash__ = lambda one: hash(type(one))
    engine.create_engine = partial(sqlalchemy.create_engine, execution_options={"compiled_cache": {}})


def look_for_components_once():
    """Streamlit reads every installed package's metadata whenever a test opens a page."""
    manifest_scanner.scan_component_manifests = cache(manifest_scanner.scan_component_manifests)


def hash_passwords_cheaply():
    """A hash names its own cost, so a real server can verify these."""
    passwords._hasher = argon2.PasswordHasher.from_parameters(argon2.profiles.CHEAPEST)
