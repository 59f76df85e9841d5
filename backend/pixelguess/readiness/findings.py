"""The one list of checks, and what each can find."""

from collections.abc import Iterable
from typing import Literal

from pydantic import BaseModel, Field, computed_field

SITE_CHECKS = {
    "address": "Address",
    "https": "HTTPS",
    "service": "Service",
    "page": "Participants’ page",
    "headers": "Headers",
    "links": "Links",
    "client_addresses": "Participants’ addresses",
    "uploads": "Uploads",
    "worker": "Worker",
    "disk": "Disk",
}
STUDY_CHECKS = {"places": "Places", "consent": "Consent", "return_link": "Return link"}
CHECKS = SITE_CHECKS | STUDY_CHECKS


class Finding(BaseModel):
    check: str = Field(description=f"One of {', '.join(CHECKS)}")
    verdict: Literal["problem", "warning", "ok", "unchecked"]
    message: str
    remedy: str | None = None

    @computed_field  # type: ignore[prop-decorator]
    @property
    def title(self) -> str:
        return CHECKS.get(self.check, self.check)


def ok(check: str, message: str) -> Finding:
    return Finding(check=check, verdict="ok", message=message)


def warning(check: str, message: str, remedy: str) -> Finding:
    return Finding(check=check, verdict="warning", message=message, remedy=remedy)


def problem(check: str, message: str, remedy: str) -> Finding:
    return Finding(check=check, verdict="problem", message=message, remedy=remedy)


def unchecked(check: str, why: str) -> Finding:
    return Finding(check=check, verdict="unchecked", message=why)


def whole_list(found: Iterable[Finding], of_study: bool, why_not: str) -> list[Finding]:
    """Every check in its place, so that none is left out in silence. A later finding wins."""
    by_check = {finding.check: finding for finding in found}
    names = CHECKS if of_study else SITE_CHECKS
    return [by_check.get(name) or unchecked(name, why_not) for name in names]
