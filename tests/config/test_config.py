import codecs

import pytest

from handrail import config
from handrail.config import schema
from handrail.context import Context
from handrail.switches import FEATURES


def test_the_defaults_pass_their_own_checks_and_cover_every_feature():
    values, problems = schema.parse((config.schema.DATA / "config.toml").read_bytes())
    assert problems == []
    assert all(values[f"{feature}.enabled"] is True for feature in FEATURES)


@pytest.mark.parametrize(
    ("text", "words"),
    [
        ("[gate]\nenabeld = false", ["gate.enabeld", "`gate.enabled`"]),
        ("[gaet]\nenabled = false", ["gaet.enabled", "`gate.enabled`"]),
        ("[gate]\nenabled = 'no'", ["gate.enabled", "true or false"]),
        ("[gate.families]\npush = 'reveiw'", ["gate.families.push", "`review`"]),
        ("[format]\nformatters = ['ruf']", ["format.formatters", "`ruff`"]),
        ("[claims]\nautomatic_minutes = -1", ["from 0"]),
        ("[idle]\nwait = 5000", ["idle.wait", "timeout"]),
        ("[day]\nopen = '4 am'", ["04:15"]),
        ("[paths]\nstate = 'here'", ["starts with /"]),
        ("[redact]\npatterns = ['(']", ["regular expression"]),
        ("[[rules]]\naction = 'deny'\nmesage = 'x'", ["number 1", "`message`"]),
        ("[[rules]]\naction = 'run'", ["needs `run`"]),
        ("[rules]\naction = 'deny'", ["[[rules]]"]),
        ('paths.state = "~/a\\u0000"', ["paths.state"]),
    ],
)
def test_a_mistake_is_named_and_the_default_stays(hooks, text, words):
    hooks.configure(text)
    loaded = config.load()
    assert loaded.values == schema.defaults()
    (problem,) = loaded.problems
    assert all(word in problem for word in ["config.toml", *words])


def test_hooks_tell_the_person_of_a_mistake_once(hooks):
    hooks.configure("[gate]\nenabeld = false")
    assert "gate.enabled" in hooks.before_shell("ls").notice
    assert hooks.before_shell("ls").notice == ""


def test_a_file_saved_on_windows_reads_the_same():
    assert schema.parse(codecs.BOM_UTF8 + b"[idle]\r\n\twait\t= 60\r\n") == ({"idle.wait": 60}, [])
    assert "UTF-8" in schema.parse("[idle]".encode("utf-16"))[1][0]


LOOSE = """
[gate]
enabled = false
[gate.families]
push = "deny"
sudo = "pass"
[protect]
paths = ["prod.yaml", "!.env"]
[paths]
state = "/elsewhere"
[[rules]]
action = "run"
run = ["make"]
[[rules]]
action = "deny"
message = "No."
"""


def test_a_project_may_only_tighten_until_it_is_trusted(project, cli):
    (project / ".handrail.toml").write_text(LOOSE)
    settings = Context().config
    assert [settings[key] for key in ("gate.enabled", "gate.families.push", "gate.families.sudo")] == [
        True,
        "deny",
        "review",
    ]
    assert settings["protect.paths"] == [*schema.defaults()["protect.paths"], "prod.yaml"]
    assert [rule["action"] for rule in settings["rules"]] == ["deny"]
    assert "handrail trust" in settings.problems[-1]

    cli("trust")
    settings = Context().config
    assert (settings["gate.enabled"], len(settings["rules"]), settings["paths.state"]) == (False, 2, "")

    (project / ".handrail.toml").write_text(LOOSE + "# changed\n")
    assert Context().config["gate.enabled"] is True


def test_trust_can_be_revoked(project, cli):
    (project / ".handrail.toml").write_text(LOOSE)
    cli("trust")
    cli("trust", "--revoke")
    assert Context().config["gate.enabled"] is True


def test_a_project_file_that_is_a_device_is_not_read(project):
    (project / ".handrail.toml").symlink_to("/dev/zero")
    assert "not a regular file" in Context().config.problems[0]


def test_while_the_users_file_is_unreadable_no_prompt_is_stored(hooks):
    hooks.configure("[redact]\npatterns = ['corp-[0-9]+']\n[gate\n")
    notice = hooks.send("claude/UserPromptSubmit.typed", prompt="corp-777").notice
    assert all(words in notice for words in ("not valid TOML", "line 3", "stream and drafts are off"))
    assert hooks.events("stream") == []


def test_a_bad_pattern_leaves_the_good_ones(hooks):
    hooks.configure("redact.patterns = ['(', 'corp-[0-9]+']")
    assert Context().redact("corp-777") == "[redacted]"


def test_a_deny_rule_needs_no_message(hooks):
    hooks.configure("[[rules]]\ncommand = 'make'\naction = 'deny'")
    assert hooks.before_shell("make").reason.endswith("This is not allowed.")
