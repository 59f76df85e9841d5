"""Store the sums from which contrasts follow"""

import sqlalchemy as sa
from alembic import op

revision = "0005"
down_revision = "0004"


def upgrade() -> None:
    op.add_column("result", sa.Column("sums", sa.LargeBinary()))
