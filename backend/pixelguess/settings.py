"""Settings, read from `PIXELGUESS_*` environment variables."""

import re
from pathlib import Path
from urllib.parse import urlsplit

from pydantic import Field, field_validator
from pydantic_settings import BaseSettings, SettingsConfigDict

_PACKAGE = Path(__file__).parent
# A wheel carries frontend/ and migrations/ inside the package; a checkout has them at its root.
RESOURCES = _PACKAGE if (_PACKAGE / "frontend").is_dir() else _PACKAGE.parents[1]


class Settings(BaseSettings):
    model_config = SettingsConfigDict(
        env_prefix="PIXELGUESS_", env_ignore_empty=True, frozen=True, hide_input_in_errors=True
    )

    data_dir: Path = Path("pixelguess-data")
    database_url: str | None = Field(None, pattern=r"^postgres(ql)?(\+psycopg)?://")
    public_url: str | None = None
    enrolments_per_minute: int = Field(6000, ge=1)
    # Tokens go there, so it takes plain HTTP only on this machine.
    prolific_url: str = Field(
        "https://api.prolific.com/api/v1",
        pattern=r"^(https://[^/?#@]+|http://(127\.0\.0\.1|localhost)(:\d+)?)(/[^?#]*)?$",
    )

    @field_validator("public_url")
    @classmethod
    def _check_public_url(cls, url: str | None) -> str | None:
        if url and not re.fullmatch(r"https?://[^/?#\s]*[^/?#\s:](/[^?#\s]*)?", url):
            raise ValueError(
                "it must be like https://study.example.org, and PIXELGUESS_DOMAIN the name alone"
            )
        return url

    @property
    def root_path(self) -> str:
        """The prefix under which a proxy serves the site, such as `/lab/pixels`."""
        return urlsplit(self.public_url or "").path.rstrip("/")
