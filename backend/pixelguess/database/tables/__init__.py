"""Every table. Times are seconds since the Unix epoch."""

from pixelguess.database.tables.accounts import Account, Credential
from pixelguess.database.tables.derived import (
    BlockColumn,
    FreshPlay,
    Measurement,
    Refresh,
    Result,
    Tally,
)
from pixelguess.database.tables.jobs import (
    AnalysedPicture,
    Analysis,
    Deletion,
    Job,
    LooseFile,
    Rehearsal,
)
from pixelguess.database.tables.log import Event, Reason, StudyName
from pixelguess.database.tables.models import ModelPlay, UploadedModel
from pixelguess.database.tables.payments import Batch, Payment, Payout, ProlificStudy
from pixelguess.database.tables.pictures import FilePart, Original, Picture
from pixelguess.database.tables.runs import (
    Block,
    Departure,
    ExitCount,
    Guess,
    Invitation,
    Participant,
    Recruit,
)
from pixelguess.database.tables.studies import Cell, Edition, FrozenPicture, Member, Study

__all__ = [
    "Account",
    "AnalysedPicture",
    "Analysis",
    "Batch",
    "Block",
    "BlockColumn",
    "Cell",
    "Credential",
    "Deletion",
    "Departure",
    "Edition",
    "Event",
    "ExitCount",
    "FilePart",
    "FreshPlay",
    "FrozenPicture",
    "Guess",
    "Invitation",
    "Job",
    "LooseFile",
    "Measurement",
    "Member",
    "ModelPlay",
    "Original",
    "Participant",
    "Payment",
    "Payout",
    "Picture",
    "ProlificStudy",
    "Reason",
    "Recruit",
    "Refresh",
    "Rehearsal",
    "Result",
    "Study",
    "StudyName",
    "Tally",
    "UploadedModel",
]
