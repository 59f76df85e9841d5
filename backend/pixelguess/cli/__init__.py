"""The `pixelguess` command. Each subcommand imports what it needs, so that `--help` is instant."""

import sys

import typer

from pixelguess.cli import (
    accounts,
    analyze,
    backups,
    check,
    compare,
    models,
    prepare,
    recompute,
    remote,
    service,
    stats,
)
from pixelguess.errors import Refusal

app = typer.Typer(
    help="Measure how predictable pictures are.",
    no_args_is_help=True,
    add_completion=False,
    pretty_exceptions_enable=False,
    rich_markup_mode=None,
)
for command in (
    service.serve,
    service.worker,
    check.check,
    prepare.prepare,
    analyze.analyze,
    stats.stats,
    compare.compare,
    remote.simulate,
    remote.export,
    recompute.recompute,
    models.benchmark,
    models.add_model,
    service.migrate,
    backups.backup,
    backups.restore,
):
    app.command()(command)
app.add_typer(accounts.token, name="token")
app.add_typer(accounts.user, name="user")


def main() -> None:
    # Windows would write to a file or pipe in a code page that lacks signs such as − and ψ.
    for stream in (sys.stdout, sys.stderr):
        stream.reconfigure(encoding="utf-8", errors="backslashreplace")  # type: ignore[union-attr]
    try:
        app(prog_name="pixelguess")
    except (Refusal, ValueError, OSError) as error:
        sys.exit(f"pixelguess: {error}")
