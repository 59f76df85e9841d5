"""The apostrophe that keeps a spreadsheet from taking text for a formula."""

_STARTS = ("=", "+", "-", "@", "\t", "\r")


def escaped(text: str) -> str:
    return f"'{text}" if _needs_one(text) else text


def unescaped(cell: str) -> str:
    return cell.removeprefix("'") if _needs_one(cell) else cell


def _needs_one(text: str) -> bool:
    """Even if it has some already, so that a reader can tell which one to take off."""
    return text.lstrip("'").startswith(_STARTS)
