"""Version the derived data, and store every kind of job, bonus batches and logged reasons"""

from decimal import Decimal

import sqlalchemy as sa
from alembic import op

revision = "0002"
down_revision = "0001"
# The methods that measured pictures before measurements named them.
FIRST_METHODS = "1 average:1 learned:1 linear:1 median:1 mode:1"


def upgrade() -> None:
    _version_derived_data()
    _describe_runs()
    _describe_recruits()
    _create_batches()
    _infer_batches()
    _keep_reasons_apart()
    _name_studies()
    _withhold_published_names()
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


def _withhold_published_names() -> None:
    column = sa.Column("withholds_names", sa.Boolean(), server_default=sa.false(), nullable=False)
    op.add_column("study", column)
    present = sa.text(
        "SELECT id, protocol FROM study JOIN edition ON study_id = id AND number = study.edition"
    ).columns(id=sa.Integer, protocol=sa.JSON)
    for id, protocol in op.get_bind().execute(present).all():
        if protocol["published"]:
            op.execute(f"UPDATE study SET withholds_names = TRUE WHERE id = {id}")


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


def _run(statement: str, **values: object) -> sa.CursorResult:
    return op.get_bind().execute(sa.text(statement), values)


def _describe_recruits() -> None:
    for column in (
        sa.Column("folded_id", sa.String(), server_default="", nullable=False),
        sa.Column("left_out_of_bonus", sa.Boolean(), server_default=sa.false(), nullable=False),
    ):
        op.add_column("recruit", column)
    for id, written in _run("SELECT participant_id, external_id FROM recruit").all():
        fold = "UPDATE recruit SET folded_id = :folded WHERE participant_id = :id"
        _run(fold, folded=written.casefold(), id=id)
    op.create_index(op.f("ix_recruit_study_id_folded_id"), "recruit", ["study_id", "folded_id"])


def _create_batches() -> None:
    op.create_table(
        "batch",
        sa.Column("id", sa.Integer(), nullable=False),
        sa.Column("study_id", sa.Integer(), nullable=False),
        sa.Column("number", sa.Integer(), nullable=False),
        sa.Column("made_at", sa.Double(), nullable=False),
        sa.Column("made_by", sa.String(), nullable=False),
        sa.Column("inferred", sa.Boolean(), nullable=False),
        sa.Column("recruiter", sa.String()),
        sa.Column("people", sa.Integer(), nullable=False),
        sa.Column("total", sa.String(), nullable=False),
        sa.Column("downloaded_at", sa.Double()),
        sa.Column("downloaded_by", sa.String()),
        _reference("batch", "study_id", "study"),
        sa.PrimaryKeyConstraint("id", name=op.f("pk_batch")),
        sa.UniqueConstraint("study_id", "number", name=op.f("uq_batch_study_id_number")),
        sqlite_autoincrement=True,
    )
    op.create_table(
        "payment",
        sa.Column("participant_id", sa.Integer(), nullable=False),
        sa.Column("batch_id", sa.Integer(), nullable=False, index=True),
        sa.Column("points", sa.Double()),
        sa.Column("rate", sa.Double(), nullable=False),
        _reference("payment", "participant_id", "participant"),
        _reference("payment", "batch_id", "batch"),
        sa.PrimaryKeyConstraint("participant_id", "batch_id", name=op.f("pk_payment")),
    )


_LISTED = """
FROM participant JOIN recruit ON recruit.participant_id = participant.id
WHERE participant.study_id = :study_id AND exit = 'finished' AND ended_at <= :at
  AND finished_nth BETWEEN 200 * :part - 199 AND 200 * :part
"""
_FIRST_LISTED = f"""{_LISTED}
  AND NOT EXISTS (SELECT 1 FROM payment WHERE payment.participant_id = participant.id)
"""
_NOTE_DOWNLOAD = f"""
UPDATE batch SET downloaded_at = :at, downloaded_by = :actor WHERE id IN (
  SELECT batch_id FROM payment WHERE participant_id IN (SELECT participant.id {_LISTED}))
"""


def _infer_batches() -> None:
    """Each download of a bonus file becomes a batch of those whom it was the first to list."""
    downloads = _run("""
        SELECT study_id, at, actor, subject FROM event
        WHERE action = 'exported' AND subject LIKE 'bonus file, part %' ORDER BY id
    """)
    for download in downloads.mappings().all():
        facts = {**download, "part": int(download["subject"].split()[-1])}
        if _run(f"SELECT count(*) {_FIRST_LISTED}", **facts).scalar():
            _add_inferred_batch(facts)
        _run(_NOTE_DOWNLOAD, **facts)
    op.drop_column("participant", "finished_nth")
    op.drop_column("study", "finishers")


def _add_inferred_batch(download: dict[str, object]) -> None:
    then = sa.text("""
        SELECT protocol FROM edition WHERE study_id = :study_id
          AND (created_at <= :at OR number = 1) ORDER BY number DESC LIMIT 1
    """).columns(protocol=sa.JSON)
    rate = op.get_bind().execute(then, download).scalar_one()["bonus_per_point"]
    add_batch = """
        INSERT INTO batch (study_id, number, made_at, made_by, inferred, recruiter, people, total)
        SELECT :study_id, count(*) + 1, :at, :actor, TRUE, :recruiter, :people, :total
        FROM batch WHERE study_id = :study_id RETURNING id
    """
    batch = _run(add_batch, **download, **_contents(download, rate)).scalar_one()
    lines = "INSERT INTO payment (participant_id, batch_id, rate) SELECT id, :batch, :rate"
    _run(lines + _FIRST_LISTED, batch=batch, rate=rate, **download)


def _contents(download: dict[str, object], rate: float) -> dict[str, object]:
    """Whose ids a download was the first to list, and their bonuses as far as they are tallied."""
    listed = sa.text(f"""
        SELECT protocol, coalesce(points, 0) AS points FROM participant AS run
        JOIN edition ON edition.study_id = run.study_id AND number = run.edition
        LEFT JOIN tally ON tally.participant_id = run.id
        WHERE run.id IN (SELECT participant.id {_FIRST_LISTED})
    """).columns(protocol=sa.JSON, points=sa.Double)
    rows = op.get_bind().execute(listed, download).all()
    kinds = {protocol["recruiter"]["kind"] for protocol, _ in rows}
    amounts = [round(Decimal(str(rate)) * Decimal(points), 2) for _, points in rows]
    paid = [amount for amount in amounts if amount > 0]
    return {
        "recruiter": kinds.pop() if len(kinds) == 1 else None,
        "people": len(paid),
        "total": str(sum(paid, Decimal("0.00"))),
    }


def _keep_reasons_apart() -> None:
    """The reasons for decisions on those who are gone are not kept at all."""
    op.create_table(
        "reason",
        sa.Column("event_id", sa.Integer(), nullable=False),
        sa.Column("participant_id", sa.Integer(), nullable=False, index=True),
        sa.Column("text", sa.String(), nullable=False),
        _reference("reason", "event_id", "event"),
        _reference("reason", "participant_id", "participant"),
        sa.PrimaryKeyConstraint("event_id", name=op.f("pk_reason")),
    )
    decisions = _run("SELECT id, subject FROM event WHERE action IN ('excluded', 'included')")
    for event, logged in decisions.all():
        subject, _, reason = logged.partition(": ")
        _run("UPDATE event SET subject = :subject WHERE id = :id", subject=subject, id=event)
        keep = "INSERT INTO reason SELECT :event, id, :reason FROM participant WHERE id = :id"
        _run(keep, event=event, reason=reason, id=int(subject.removeprefix("participant ")))


def _name_studies() -> None:
    """A deleted study's slug is in the event of its deletion."""
    op.create_table(
        "studyname",
        sa.Column("id", sa.Integer(), autoincrement=False, nullable=False),
        sa.Column("slug", sa.String(), nullable=False),
        sa.PrimaryKeyConstraint("id", name=op.f("pk_studyname")),
    )
    _run("""
        INSERT INTO studyname SELECT id, slug FROM study
        UNION SELECT study_id, substr(subject, 7) FROM event
        WHERE action = 'deleted' AND subject LIKE 'study %'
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
