"""`pixelguess check`."""

import json
import textwrap
from collections import Counter
from typing import Annotated

import typer

from pixelguess.cli.options import Json, printable
from pixelguess.wording import counted


def check(
    url: Annotated[str, typer.Argument(help="A study's participant link, or the site's address.")],
    token: Annotated[
        str | None,
        typer.Option(envvar="PIXELGUESS_TOKEN", help="An API token, to check the server's inside."),
    ] = None,
    as_json: Json = False,
) -> None:
    """Say what would go wrong for a participant. The exit status is 1 if there is a problem."""
    from pixelguess.readiness import remote

    findings = remote.check(url, token)
    tally = Counter(finding.verdict for finding in findings)
    if as_json:
        print(json.dumps([finding.model_dump() for finding in findings]))
    else:
        for finding in findings:
            _say(finding.verdict, f"{finding.title}: {finding.message}")
            if finding.remedy:
                _say("", finding.remedy)
        problems, warnings = (counted(tally[kind], kind) for kind in ("problem", "warning"))
        print(f"\n{problems}, {warnings}, {tally['unchecked']} not checked.")
    raise typer.Exit(1 if tally["problem"] else 0)


def _say(label: str, text: str) -> None:
    lines = textwrap.wrap(printable(text), 88, break_long_words=False, break_on_hyphens=False)
    print(label.ljust(11) + f"\n{'':11}".join(lines))
