"""Store the model's fresh trials, and the stakes of bets"""

import sqlalchemy as sa
from alembic import op

revision = "0010"
down_revision = "0009"


def upgrade() -> None:
    op.add_column("tally", sa.Column("stakes", sa.LargeBinary()))
    op.create_table(
        "freshplay",
        sa.Column("cell_id", sa.Integer(), nullable=False),
        sa.Column("version", sa.String(), nullable=False),
        sa.Column("content", sa.LargeBinary(), nullable=False),
        sa.PrimaryKeyConstraint("cell_id", name="pk_freshplay"),
        sa.ForeignKeyConstraint(
            ["cell_id"], ["cell.id"], name="fk_freshplay_cell_id", ondelete="CASCADE"
        ),
    )
    op.execute("DELETE FROM blockcolumn WHERE name = 'order_learned'")
