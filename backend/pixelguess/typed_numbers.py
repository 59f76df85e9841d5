"""Numbers as people type them, in any script and with either decimal mark."""

import re
import unicodedata

# Other minus signs, the Arabic decimal mark, the ideographic stop, and the Arabic thousands mark.
_MARKS = str.maketrans("−–\u066b。\u066c", "--.. ", "\u200b\u200e\u200f\u061c\ufeff")
_PLAIN = re.compile(r"[-+]?(\d+[.,]?\d*|[.,]\d+)([eE][-+]?\d{1,2})?")
_GROUPED = re.compile(r"[-+]?[1-9]\d{0,2}([ '’.,])\d{3}(\1\d{3})*((?!\1)[.,]\d+)?")
_EITHER = re.compile(r"[-+]?[1-9]\d{0,2}[.,]\d{3}")


def read_number(typed: str, decimals_likely: bool = False) -> float:
    """A text like 1,250 could be two numbers, so it is refused unless `decimals_likely`."""
    text = unicodedata.normalize("NFKC", typed).translate(_MARKS).strip()
    text = re.sub(r"\d", lambda digit: str(int(digit[0])), text)
    if _EITHER.fullmatch(text) and not decimals_likely:
        whole = re.sub("[.,]", "", text)
        raise ValueError(f"“{text}” could be two numbers: write {whole}, or {text}0 for a fraction")
    if not _PLAIN.fullmatch(text):
        if not (grouped := _GROUPED.fullmatch(text)):
            raise ValueError(f"“{typed.strip()[:40]}” is not a number")
        text = text.replace(grouped[1], "")
    return float(text.replace(",", "."))


def plain(number: float) -> float:
    """Without a decimal point if it is whole."""
    return int(number) if float(number).is_integer() else number
