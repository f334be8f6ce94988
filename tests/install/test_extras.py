import json

import pytest

from tests.install.helpers import THEIRS, commands, configure, handlers, state

pytestmark = pytest.mark.usefixtures("no_samples")
NOTIFY = '[[hooks]]\nevent = "Stop"\ncommand = "notify"\n'


def test_entries_are_merged_updated_and_removed(cli, settings, hooks_json):
    configure(NOTIFY + '[[hooks]]\nevent = "Stop"\ntype = "http"\nurl = "http://localhost:9/"')
    cli("install")
    assert handlers(settings, "Stop")[1:] == [THEIRS, {"type": "http", "url": "http://localhost:9/"}]
    assert handlers(hooks_json, "Stop")[1:] == [THEIRS]
    configure(NOTIFY + 'timeout = 7\nclients = ["claude"]')
    cli("install")
    assert handlers(settings, "Stop")[1:] == [THEIRS | {"timeout": 7}] and len(handlers(hooks_json, "Stop")) == 1
    configure("")
    cli("uninstall")
    assert not settings.exists()


def test_the_users_own_copy_is_neither_doubled_nor_removed(cli, settings):
    settings.write_text(json.dumps({"hooks": {"Stop": [{"hooks": [THEIRS]}]}}))
    configure(NOTIFY)
    cli("install")
    assert commands(settings, "Stop").count("notify") == 1
    (state() / "receipt.json").unlink()
    cli("uninstall")
    assert commands(settings) == ["notify"]


@pytest.mark.parametrize(
    ("text", "words"),
    [
        ('[[hooks]]\ncommand = "x"', "number 1: it needs an `event`"),
        ('[[hooks]]\nevent = "stop"\ncommand = "x"', "Did you mean `Stop`?"),
        ('[[hooks]]\nevent = "Stop"\ntype = "mcp_tool"\nserver = "s"', "it needs `tool`"),
        ('[[hooks]]\nevent = "Stop"\ntype = "http"\nurl = "here"', "`url` must be a URL"),
        (NOTIFY + "timout = 1", "Did you mean `timeout`?"),
        (NOTIFY + 'timeout = "1"', "`timeout` must be a number above 0"),
        (NOTIFY + "timeout = inf", "JSON does not have"),
        (NOTIFY + 'args = ["a"]\nclients = ["codex"]', "Codex has no field `args`"),
        (NOTIFY + 'clients = "codex"', "`clients` must be a list"),
        (NOTIFY + NOTIFY, "number 2: it repeats"),
        (NOTIFY + "oops", "not valid TOML"),
    ],
)
def test_a_bad_entry_is_refused(cli, settings, text, words):
    configure(text)
    result = cli("install")
    assert result.exit_code == 1 and words in result.stderr and not settings.exists()
