"""The header in which a researcher's token is sent."""

import re

from pixelguess.errors import Invalid


def authorization(token: str) -> dict[str, str]:
    """Checked here, because httpx would quote a bad header, token and all, in its error."""
    if not re.fullmatch(r"[!-~]+", token := token.strip()):
        raise Invalid("This is not an API token. Paste it alone, with no word before it.")
    return {"Authorization": f"Bearer {token}"}
