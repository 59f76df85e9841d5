"""Version the derived data, and store every kind of job"""

import sqlalchemy as sa
from alembic import op

revision = "0002"
down_revision = "0001"
# The methods that measured pictures before measurements named them.
FIRST_METHODS = "1 average:1 learned:1 linear:1 median:1 mode:1"


def upgrade() -> None:
    _version_derived_data()
    _describe_runs()
    op.execute(f"UPDATE measurement SET version = '{FIRST_METHODS}'")
    for table in ("analysis", "measurement"):
        op.add_column(table, _server_fault())
        op.execute(f"UPDATE {table} SET server_fault = TRUE WHERE error LIKE 'It was tried %'")
    _create_jobs("refresh", _reference("refresh", "id", "study"))
    _create_jobs(
        "rehearsal",
        sa.Column("study_id", sa.Integer(), nullable=False, index=True),
        sa.Column("first_player_id", sa.Integer(), nullable=False, index=True),
        sa.Column("players", sa.JSON(), nullable=False),
        _reference("rehearsal", "study_id", "study"),
        _reference("rehearsal", "first_player_id", "participant"),
        sqlite_autoincrement=True,
    )


def _describe_runs() -> None:
    for column in (
        sa.Column("catch_first", sa.Boolean(), server_default=sa.false(), nullable=False),
        sa.Column("edition", sa.Integer(), server_default="0", nullable=False),
    ):
        op.add_column("participant", column)
    op.execute("""
        UPDATE participant SET edition = (
          SELECT coalesce(max(number), 1) FROM edition
          WHERE edition.study_id = participant.study_id AND created_at <= participant.joined_at)
    """)


def _server_fault() -> sa.Column:
    return sa.Column("server_fault", sa.Boolean(), server_default=sa.false(), nullable=False)


def _reference(table: str, column: str, to: str) -> sa.ForeignKeyConstraint:
    name = op.f(f"fk_{table}_{column}")
    return sa.ForeignKeyConstraint([column], [f"{to}.id"], name=name, ondelete="CASCADE")


def _create_jobs(table: str, *parts: sa.schema.SchemaItem, **options: bool) -> None:
    op.create_table(
        table,
        sa.Column("id", sa.Integer(), nullable=False),
        sa.Column("status", sa.String(), nullable=False),
        sa.Column("due_at", sa.Double(), index=True),
        sa.Column("attempts", sa.Integer(), nullable=False),
        sa.Column("stage", sa.String()),
        sa.Column("done", sa.Integer()),
        sa.Column("total", sa.Integer()),
        sa.Column("error", sa.String()),
        _server_fault(),
        *parts,
        sa.PrimaryKeyConstraint("id", name=op.f(f"pk_{table}")),
        **options,
    )


def _version_derived_data() -> None:
    op.drop_table("machineplay")  # the worker has the predictors play again
    op.create_table(
        "blockcolumn",
        sa.Column("participant_id", sa.Integer(), nullable=False),
        sa.Column("block", sa.Integer(), nullable=False),
        sa.Column("name", sa.String(), nullable=False),
        sa.Column("version", sa.Integer(), nullable=False),
        sa.Column("content", sa.LargeBinary(), nullable=False),
        sa.ForeignKeyConstraint(
            ["participant_id"],
            ["participant.id"],
            name=op.f("fk_blockcolumn_participant_id"),
            ondelete="CASCADE",
        ),
        sa.PrimaryKeyConstraint("participant_id", "block", "name", name=op.f("pk_blockcolumn")),
    )
    with op.batch_alter_table("measurement", schema=None) as batch_op:
        batch_op.add_column(sa.Column("version", sa.String(), server_default="", nullable=False))

    with op.batch_alter_table("result", schema=None) as batch_op:
        batch_op.add_column(sa.Column("version", sa.String(), server_default="", nullable=False))

    with op.batch_alter_table("tally", schema=None) as batch_op:
        batch_op.add_column(sa.Column("version", sa.Integer(), server_default="0", nullable=False))
        batch_op.add_column(
            sa.Column("revision", sa.BigInteger(), server_default="0", nullable=False)
        )
