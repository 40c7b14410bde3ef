"""Alembic runs this file, with the connection that `open_database` hands it."""

from alembic import context

context.configure(connection=context.config.attributes["connection"], version_table="opcritic_version")
context.run_migrations()
