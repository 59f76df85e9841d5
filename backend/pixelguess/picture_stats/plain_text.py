"""An analysis as plain text."""

from collections.abc import Iterator

from pixelguess.picture_stats.analysis_results import Analysis, PictureSetAnalysis


def as_text(result: Analysis) -> str:
    return "\n".join(_lines(result)).strip()


def _lines(result: Analysis) -> Iterator[str]:
    if isinstance(result, PictureSetAnalysis) and result.pictures:
        yield from _pictures(result)
    for section in result.sections:
        yield from ("", section.title, f"({section.settings})")
        compared = any(finding.paper for finding in section.findings)
        yield from [f"{'ours':>62}  paper"] * compared
        for finding in section.findings:
            yield f"  {finding.label:50}{finding.text:>10}  {finding.paper}".rstrip()
    yield ""
    yield from (f"Note: {note}" for note in result.notes)


def _pictures(result: PictureSetAnalysis) -> Iterator[str]:
    yield "ISE is image spatial entropy, MME the histogram’s entropy, AME aura matrix entropy"
    yield "and SDE spatial disorder entropy."
    yield ""
    yield "levels" + "".join(f"{name:>8}" for name in result.pictures[0].texts) + "  picture"
    for each in result.pictures:
        numbers = "".join(f"{text:>8}" for text in each.texts.values())
        yield f"{each.levels:6}{numbers}  {each.name}"
        yield from (f"{'':8}{note}" for note in each.notes)
