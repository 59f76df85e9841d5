"""Compress results"""

import sqlalchemy as sa
from alembic import op

revision = "0009"
down_revision = "0008"


def upgrade() -> None:
    # Results of another version are never read, and the worker makes them again.
    op.execute("UPDATE result SET version = ''")
    op.drop_column("result", "body")
    op.add_column("result", sa.Column("body", sa.LargeBinary()))
