"""Keep how an id left for good, and whether a browser had been used before"""

import sqlalchemy as sa
from alembic import op

revision = "0006"
down_revision = "0005"


def upgrade() -> None:
    for name in ("shared_browser", "met_again"):
        flag = sa.Column(name, sa.Boolean(), server_default=sa.false(), nullable=False)
        op.add_column("participant", flag)
    op.create_table(
        "departure",
        sa.Column("study_id", sa.Integer(), nullable=False),
        sa.Column("digest", sa.String(), nullable=False),
        sa.Column("reason", sa.String(), nullable=False),
        sa.PrimaryKeyConstraint("study_id", "digest", name="pk_departure"),
        sa.ForeignKeyConstraint(
            ["study_id"], ["study.id"], name="fk_departure_study_id", ondelete="CASCADE"
        ),
    )
    op.execute("INSERT INTO departure SELECT study_id, digest, 'withdrew' FROM withdrawn")
    op.drop_table("withdrawn")
