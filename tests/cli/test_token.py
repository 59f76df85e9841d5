from typer.testing import CliRunner

from pixelguess.cli import app
from tests.support.lab import Lab


def test_the_printed_token_is_the_first_administrators(new_lab, tmp_path, database_url):
    settings = {"PIXELGUESS_DATA_DIR": str(tmp_path), "PIXELGUESS_DATABASE_URL": database_url}
    outcome = CliRunner(env=settings).invoke(app, ["token", "create"], catch_exceptions=False)
    with new_lab() as lab:
        holder = Lab(lab.http, outcome.stdout.strip())
        assert holder.get("/me") == lab.get("/me")
        assert holder.draft()
