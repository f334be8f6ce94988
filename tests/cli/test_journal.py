import json
from pathlib import Path

import pytest
from freezegun import freeze_time


@freeze_time("2027-01-04 09:30")
def test_entries_are_appended_to_their_day(cli, project):
    path = Path(json.loads(cli("journal", "add", "--json", input="\ufeff- One\r\n- token=abc123\r\n").stdout)["path"])
    cli("journal", "add", input="Två", session="s1")
    cli("journal", "add", "--day", "2027-01-03", input="Late")
    assert path.parts[-3:] == ("record", "journal", "2027-01-04.md")
    assert path.read_text() == (
        "# 2027-01-04\n\n## 09:30 project\n\n- One\n- token=[redacted]\n\n## 09:30 project, session s1\n\nTvå\n"
    )
    assert "## 2027-01-04 09:30 project\n\nLate" in cli("journal", "show", "--day", "2027-01-03").stdout


@pytest.mark.parametrize("command", ["add", "handoff"])
@pytest.mark.parametrize(
    ("data", "cause"),
    [(b" \n", "no text"), ("x".encode("utf-16"), "not UTF-8"), (b"x" * 2**21, "over 1 MB")],
    ids=range(3),
)
def test_bad_input_names_its_cause(cli, project, command, data, cause):
    result = cli("journal", command, input=data)
    assert result.exit_code == 1 and cause in result.stderr


def test_a_handoff_gets_a_title_and_names_its_project(cli, project):
    assert "no handoff" in cli("journal", "handoff", "--show").stdout
    cli("journal", "handoff", input="## Needs action\n- Push\n")
    assert cli("journal", "handoff", "--show").stdout == f"# Handoff\n\nProject: {project}\n\n## Needs action\n- Push\n"
