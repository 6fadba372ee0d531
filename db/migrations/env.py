"""What Alembic runs for each command, on the connection that it is handed."""

from alembic import context
from sqlmodel import SQLModel

import db.tables  # noqa: F401  (fills the metadata)
from db import search

context.configure(
    connection=context.config.attributes["connection"],
    target_metadata=SQLModel.metadata,
    render_as_batch=True,
    include_name=lambda name, *_: not search.is_part(name),
)
with context.begin_transaction():
    context.run_migrations()
