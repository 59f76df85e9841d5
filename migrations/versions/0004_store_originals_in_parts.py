"""Store originals in parts"""

import sqlalchemy as sa
from alembic import op

revision = "0004"
down_revision = "0003"
PART_BYTES = 256 * 1024


def upgrade() -> None:
    parts = op.create_table(
        "filepart",
        sa.Column("file_id", sa.Integer(), nullable=False),
        sa.Column("number", sa.Integer(), nullable=False),
        sa.Column("content", sa.LargeBinary(), nullable=False),
        sa.PrimaryKeyConstraint("file_id", "number", name=op.f("pk_filepart")),
    )
    loose = op.create_table(
        "loosefile",
        sa.Column("id", sa.Integer(), nullable=False),
        sa.Column("status", sa.String(), nullable=False),
        sa.Column("due_at", sa.Double(), nullable=True),
        sa.Column("attempts", sa.Integer(), nullable=False),
        sa.Column("stage", sa.String(), nullable=True),
        sa.Column("done", sa.Integer(), nullable=True),
        sa.Column("total", sa.Integer(), nullable=True),
        sa.Column("error", sa.String(), nullable=True),
        sa.Column("server_fault", sa.Boolean(), server_default=sa.false(), nullable=False),
        sa.PrimaryKeyConstraint("id", name=op.f("pk_loosefile")),
        sqlite_autoincrement=True,
    )
    op.create_index("ix_loosefile_due_at", "loosefile", ["due_at"])
    op.add_column(
        "original", sa.Column("file_id", sa.Integer(), server_default="0", nullable=False)
    )
    _split_originals(parts, loose)
    op.drop_column("original", "content")


def _split_originals(parts: sa.Table, loose: sa.Table) -> None:
    """One at a time, each leaving its room to the next. `loose` gives out the files' ids."""
    database = op.get_bind()
    originals = sa.table("original", *map(sa.column, ("digest", "content", "file_id")))
    for digest in database.scalars(sa.select(originals.c.digest)).all():
        id = database.scalar(loose.insert().values(status="done", attempts=0).returning(loose.c.id))
        its = originals.c.digest == digest
        whole = database.scalar(sa.select(originals.c.content).where(its))
        database.execute(originals.update().where(its).values(content=b"", file_id=id))
        for number, start in enumerate(range(0, len(whole), PART_BYTES)):
            content = whole[start : start + PART_BYTES]
            database.execute(parts.insert().values(file_id=id, number=number, content=content))
    database.execute(loose.delete())
