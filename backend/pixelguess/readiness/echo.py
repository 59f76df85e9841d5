"""How a request arrived. The participants' process answers, since a relayed one looks different."""

from typing import Literal

from fastapi import APIRouter, Depends, Request
from pydantic import BaseModel, Field
from sqlmodel import Session

from pixelguess.accounts import credentials
from pixelguess.accounts.access import Bearer, signed_in
from pixelguess.readiness.proxy import MADE_UP_ADDRESS
from pixelguess.web.dependencies import in_transaction, site_url
from pixelguess.web.rates import address

router = APIRouter(tags=["checks"])
Standing = Literal["believed", "missing", "distrusted", "forgeable"]


async def checker(request: Request, bearer: Bearer) -> None:
    """A researcher, or the server itself with a ticket that is good for nothing else."""

    def admit(session: Session) -> None:
        if not (bearer and credentials.holder(session, bearer.credentials, "check")):
            signed_in(request, session, bearer)

    await in_transaction(request, admit, crowd=False)


class Echo(BaseModel):
    site: str = Field(description="What the server's links begin with")
    query: bool
    address: Standing = Field(description="What became of `X-Forwarded-For`")


@router.get("/check/echo", dependencies=[Depends(checker)])
async def echo_request(request: Request, query: bool = False) -> Echo:
    """For `pixelguess check`."""
    return Echo(site=site_url(request), query=query, address=_standing(request))


def _standing(request: Request) -> Standing:
    forwarded = ",".join(request.headers.getlist("x-forwarded-for"))
    if forwarded in ("", MADE_UP_ADDRESS):
        return "missing"
    if address(request) == MADE_UP_ADDRESS:
        return "forgeable"
    named = (each.strip().lstrip("[") for each in forwarded.split(","))
    # Some proxies add the caller's port.
    believed = any(address(request) in (it, it.rpartition(":")[0].rstrip("]")) for it in named)
    return "believed" if believed else "distrusted"
