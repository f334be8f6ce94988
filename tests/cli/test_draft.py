import json
import os
import time
from pathlib import Path

from tests.journal import rows


def test_a_checkpoint_from_start_to_end(cli, home, project):
    rows.append(home, "s1", rows.turn())
    assert "Draft s1: 1 prompt, 1 tool call, 1 page" in cli("draft", session="s1").stdout
    assert "> Fix the bug." in cli("draft", "--show", "s1").stdout
    assert cli("draft").stdout.splitlines()[1].split()[-3:] == ["1", "1", "~/project"]
    assert "folded/s1.md" in cli("draft", "--mark-folded", "s1.md").stdout
    assert "Nothing to draft" in cli("draft", "s1").stdout
    assert json.loads(cli("draft", "--list", "--json").stdout) == []


def test_scan_takes_its_hours_from_the_config_or_the_argument(cli, home, project):
    os.utime(rows.append(home, "s1", rows.turn()), (0, time.time() - 40 * 3600))
    assert "last 36 hours" in cli("draft", "--scan").stdout
    assert [each["session"] for each in json.loads(cli("draft", "--scan", "48", "--json").stdout)] == ["s1"]


def test_the_pages_make_up_the_draft(cli, home, project):
    rows.append(home, "s1", [row for number in range(40) for row in rows.turn(f"{number} " + "é " * 1500)])
    path = Path(json.loads(cli("draft", "s1", "--json").stdout)["path"])
    count = json.loads(cli("draft", "--show", path, "--json").stdout)["pages"]
    pages = [json.loads(cli("draft", "--show", path, "--page", n + 1, "--json").stdout)["text"] for n in range(count)]
    assert "".join(pages) == path.read_text() and max(map(len, pages)) < 30_000 and count > 5


def test_only_a_sound_waiting_draft_is_folded(cli, hooks, project):
    assert "No draft" in cli("draft", "--mark-folded", project / "a.txt").stderr
    (hooks.state / "drafts").mkdir()
    (hooks.state / "drafts" / "s1.md").write_text("---\nsession: s1\n---\n")
    assert "damaged" in cli("draft", "--mark-folded", "s1").stderr
    assert (project / "a.txt").exists() and "s1" in cli("draft", "--list").stdout


def test_an_unknown_session_is_named(cli, project):
    assert "Session nobody has no transcript" in cli("draft", "nobody").stderr
