"""The manual's links and command lines are those of today's program."""

import re

import pytest
from conftest import ROOT
from plane_waves import output

PAGES = sorted([*ROOT.glob("*.md"), *ROOT.glob("docs/*.md"), *ROOT.glob("models/*.md")])


def anchors(page):
    headings = re.findall(r"^#+ (.+)", page.read_text(), re.M)
    return {re.sub(r"[^\w -]", "", heading).lower().replace(" ", "-") for heading in headings}


@pytest.mark.parametrize("page", PAGES, ids=lambda page: str(page.relative_to(ROOT)))
def test_links_lead_somewhere(page):
    for path, anchor in re.findall(r"\]\((?!https?:)([^)#]*)#?([^)]*)\)", page.read_text()):
        target = page.parent / path if path else page
        assert target.exists() and (not anchor or anchor in anchors(target)), f"{path}#{anchor}"


def test_command_lines_use_options_that_exist(earshot):
    overview = output(earshot, "--help").split("Commands:\n")[1].split("\n\n")[0]
    for name in re.findall(r"^  (\w+)", overview, re.M):
        known = {"--help", *re.findall(r"^  (--[\w-]+)", output(earshot, name, "--help"), re.M)}
        lines = [
            line
            for page in PAGES
            for line in re.findall(rf"\bearshot {name}\b[^`|\n']*", page.read_text())
        ]
        assert lines, f"no page shows {name}"
        for line in lines:
            assert set(re.findall(r"--[\w-]+", line)) <= known, line
