"""Add pictures' tags and regions, and the close-up's scale"""

import sqlalchemy as sa
from alembic import op

revision = "0003"
down_revision = "0002"


def upgrade() -> None:
    op.add_column("guess", sa.Column("closeup_scale", sa.Integer()))
    for column in _tags_and_region():
        op.add_column("picture", column)
    op.create_table(
        "frozenpicture",
        sa.Column("study_id", sa.Integer(), nullable=False),
        sa.Column("picture_id", sa.Integer(), nullable=False),
        *_tags_and_region(),
        sa.PrimaryKeyConstraint("study_id", "picture_id", name="pk_frozenpicture"),
        sa.ForeignKeyConstraint(
            ["study_id"], ["study.id"], name="fk_frozenpicture_study_id", ondelete="CASCADE"
        ),
    )


def _tags_and_region() -> list[sa.Column]:
    return [
        sa.Column("tags", sa.JSON(), server_default="{}", nullable=False),
        sa.Column("region", sa.LargeBinary()),
    ]
