"""Alembic's scripts. A released one is never edited; a change to `store.py`'s tables adds one."""
