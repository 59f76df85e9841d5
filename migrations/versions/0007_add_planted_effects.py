"""Add the effect that a rehearsal plants in its players"""

import sqlalchemy as sa
from alembic import op

revision = "0007"
down_revision = "0006"


def upgrade() -> None:
    op.add_column("rehearsal", sa.Column("effect", sa.JSON()))
