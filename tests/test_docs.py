import re

import pytest

from handrail.cli import AREAS
from tests.support import ROOT

PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").glob("*.md"))]


def anchors(page):
    headings = re.findall(r"^#+ (.*)", page.read_text(), re.MULTILINE)
    return {re.sub(r"[^\w -]", "", heading.lower()).replace(" ", "-") for heading in headings}


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_links_lead_somewhere(page):
    for path, anchor in re.findall(r"\]\((?!http)([^)#]*)#?([^)]*)\)", page.read_text()):
        target = page.parent / path if path else page
        assert target.exists(), path
        assert not anchor or anchor in anchors(target), f"{path}#{anchor}"


def test_every_command_is_listed_and_has_help(cli):
    listed, overview = (ROOT / "docs/commands.md").read_text(), cli("--help").stdout
    for name in (name for area in AREAS.values() for name in area):
        assert f"`{name}" in listed
        assert f"  {name} " in overview
    assert "...\n" not in overview.partition("\n")[2]


def test_completion_offers_commands_and_features(cli, monkeypatch):
    monkeypatch.setenv("_HANDRAIL_COMPLETE", "bash_complete")
    for words, expected in (("handrail sna", "snapshot"), ("handrail off ga", "gate")):
        monkeypatch.setenv("COMP_WORDS", words)
        monkeypatch.setenv("COMP_CWORD", str(words.count(" ")))
        assert cli().stdout == f"plain,{expected}\n"
