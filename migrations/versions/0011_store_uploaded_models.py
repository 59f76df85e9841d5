"""Store uploaded models"""

import sqlalchemy as sa
from alembic import op

revision = "0011"
down_revision = "0010"


def upgrade() -> None:
    op.create_table(
        "uploadedmodel",
        sa.Column("id", sa.Integer(), nullable=False),
        sa.Column("study_id", sa.Integer(), nullable=False),
        sa.Column("name", sa.String(), nullable=False),
        sa.Column("added_at", sa.Double(), nullable=False),
        sa.ForeignKeyConstraint(
            ["study_id"], ["study.id"], name="fk_uploadedmodel_study_id", ondelete="CASCADE"
        ),
        sa.PrimaryKeyConstraint("id", name="pk_uploadedmodel"),
        sa.UniqueConstraint("study_id", "name", name="uq_uploadedmodel_study_id_name"),
        sqlite_autoincrement=True,
    )
    op.create_index("ix_uploadedmodel_study_id", "uploadedmodel", ["study_id"])
    op.create_table(
        "modelplay",
        sa.Column("model_id", sa.Integer(), nullable=False),
        sa.Column("participant_id", sa.Integer(), nullable=False),
        sa.Column("trial", sa.Integer(), nullable=False),
        sa.Column("bits", sa.Integer(), nullable=False),
        sa.Column("probabilities", sa.LargeBinary(), nullable=False),
        sa.ForeignKeyConstraint(
            ["model_id"],
            ["uploadedmodel.id"],
            name="fk_modelplay_model_id",
            ondelete="CASCADE",
        ),
        sa.ForeignKeyConstraint(
            ["participant_id"],
            ["participant.id"],
            name="fk_modelplay_participant_id",
            ondelete="CASCADE",
        ),
        sa.PrimaryKeyConstraint("model_id", "participant_id", "trial", name="pk_modelplay"),
    )
    op.create_index("ix_modelplay_participant_id", "modelplay", ["participant_id"])
