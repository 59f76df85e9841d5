"""Accessibility checks on whatever is on the screen."""

import re

from axe_playwright_python.base import AXE_SCRIPT, AxeResults

WCAG = ["wcag2a", "wcag2aa", "wcag21a", "wcag21aa", "wcag22aa"]

# Axe cannot judge contrast over a canvas, even a clear one, so that is put aside. Of what passed,
# only the names come back, since the details take longer to send than to find.
RUN = """async options => {
  const style = document.querySelector("#canvas")?.style ?? {};
  style.display = "none";
  const {violations, passes} = await axe.run({...options, resultTypes: ["violations"]});
  style.display = "";
  return {violations, passed: passes.map(rule => rule.id)};
}"""


def run_axe(page, **options):
    """Fails on a violation, and gives the rules that passed."""
    if not page.evaluate("'axe' in window"):
        page.evaluate(AXE_SCRIPT)
    results = page.evaluate(RUN, options)
    assert results["violations"] == [], AxeResults(results).generate_report()
    return results["passed"]


def audit(page):
    assert "color-contrast" in run_axe(page, runOnly=[*WCAG, "best-practice"])
    assert page.evaluate("document.documentElement.scrollWidth <= innerWidth")
    assert not re.search(r"[{}]", page.inner_text("body"))


def reaches(player, screen):
    section = player.sees(screen)
    audit(player.page)
    return section
