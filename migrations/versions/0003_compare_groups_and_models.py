"""Store tags, regions, uploaded models and departures, and originals in parts"""

import sqlalchemy as sa
from alembic import op

revision = "0003"
down_revision = "0002"
PART_BYTES = 256 * 1024


def upgrade() -> None:
    _add_tags_and_regions()
    _store_originals_in_parts()
    _describe_visits()
    _extend_derived_data()
    _create_models()
    op.add_column("rehearsal", sa.Column("effect", sa.JSON()))
    _create_jobs("deletion", _required("played_in"), _reference("deletion", "id", "study"))


def _add_tags_and_regions() -> None:
    def columns() -> list[sa.Column]:
        return [
            sa.Column("tags", sa.JSON(), server_default="{}", nullable=False),
            sa.Column("region", sa.LargeBinary()),
        ]

    for column in columns():
        op.add_column("picture", column)
    op.create_table(
        "frozenpicture",
        _required("study_id"),
        _required("picture_id"),
        *columns(),
        _key("frozenpicture", "study_id", "picture_id"),
        _reference("frozenpicture", "study_id", "study"),
    )


def _store_originals_in_parts() -> None:
    parts = op.create_table(
        "filepart",
        _required("file_id"),
        _required("number"),
        _required("content", sa.LargeBinary),
        _key("filepart", "file_id", "number"),
    )
    loose = _create_jobs("loosefile", sqlite_autoincrement=True)
    op.add_column("original", _required("file_id", server_default="0"))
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


def _describe_visits() -> None:
    op.add_column("guess", sa.Column("closeup_scale", sa.Integer()))
    for name in ("shared_browser", "met_again"):
        op.add_column("participant", _required(name, sa.Boolean, server_default=sa.false()))
    op.create_table(
        "departure",
        _required("study_id"),
        _required("digest", sa.String),
        _required("reason", sa.String),
        _key("departure", "study_id", "digest"),
        _reference("departure", "study_id", "study"),
    )
    op.execute("INSERT INTO departure SELECT study_id, digest, 'withdrew' FROM withdrawn")
    op.drop_table("withdrawn")


def _extend_derived_data() -> None:
    # Results of another version are never read, and the worker makes them again.
    op.execute("UPDATE result SET version = ''")
    op.drop_column("result", "body")
    for table, column in (("result", "body"), ("result", "sums"), ("tally", "stakes")):
        op.add_column(table, sa.Column(column, sa.LargeBinary()))
    op.execute("DELETE FROM blockcolumn WHERE name = 'order_learned'")
    op.create_table(
        "freshplay",
        _required("cell_id"),
        _required("version", sa.String),
        _required("content", sa.LargeBinary),
        _key("freshplay", "cell_id"),
        _reference("freshplay", "cell_id", "cell"),
    )


def _create_models() -> None:
    op.create_table(
        "uploadedmodel",
        _required("id"),
        _required("study_id", index=True),
        _required("name", sa.String),
        _required("added_at", sa.Double),
        _key("uploadedmodel", "id"),
        _reference("uploadedmodel", "study_id", "study"),
        sa.UniqueConstraint("study_id", "name", name="uq_uploadedmodel_study_id_name"),
        sqlite_autoincrement=True,
    )
    op.create_table(
        "modelplay",
        _required("model_id"),
        _required("participant_id", index=True),
        _required("trial"),
        _required("bits"),
        _required("probabilities", sa.LargeBinary),
        _key("modelplay", "model_id", "participant_id", "trial"),
        _reference("modelplay", "model_id", "uploadedmodel"),
        _reference("modelplay", "participant_id", "participant"),
    )


def _required(name: str, kind: type = sa.Integer, **options: object) -> sa.Column:
    return sa.Column(name, kind(), nullable=False, **options)


def _key(table: str, *columns: str) -> sa.PrimaryKeyConstraint:
    return sa.PrimaryKeyConstraint(*columns, name=op.f(f"pk_{table}"))


def _reference(table: str, column: str, to: str) -> sa.ForeignKeyConstraint:
    name = op.f(f"fk_{table}_{column}")
    return sa.ForeignKeyConstraint([column], [f"{to}.id"], name=name, ondelete="CASCADE")


def _create_jobs(table: str, *parts: sa.schema.SchemaItem, **options: bool) -> sa.Table:
    """Written out again, since a migration must not change with the code."""
    return op.create_table(
        table,
        _required("id"),
        _required("status", sa.String),
        sa.Column("due_at", sa.Double(), index=True),
        _required("attempts"),
        sa.Column("stage", sa.String()),
        sa.Column("done", sa.Integer()),
        sa.Column("total", sa.Integer()),
        sa.Column("error", sa.String()),
        _required("server_fault", sa.Boolean, server_default=sa.false()),
        *parts,
        _key(table, "id"),
        **options,
    )
