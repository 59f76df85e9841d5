"""Researchers' own models. The server holds only their probabilities, and never their code."""

from sqlalchemy import UniqueConstraint
from sqlmodel import Field, SQLModel

from pixelguess.database.tables.columns import FRESH_IDS, now, own_id, part_of


class UploadedModel(SQLModel, table=True):
    __table_args__ = (UniqueConstraint("study_id", "name"), FRESH_IDS)
    id: int = own_id()
    study_id: int = part_of("study")
    name: str
    added_at: float = now()


class ModelPlay(SQLModel, table=True):
    """A model's probabilities for some trials of one block, from `trial` on."""

    model_id: int = part_of("uploadedmodel", key=True)
    participant_id: int = Field(
        foreign_key="participant.id", ondelete="CASCADE", primary_key=True, index=True
    )
    trial: int = Field(primary_key=True)
    bits: int
    probabilities: bytes
