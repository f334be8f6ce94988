import json
import os
import re
import time

import pytest
from freezegun import freeze_time

from handrail import dispatch
from handrail.context import Context
from handrail.gate import codes, judge
from handrail.store import database

RESTART = "systemctl restart app"
RESET = "git reset --hard"


def block(verdict="go", target="local", family="service", audit="restart app, as asked"):
    return f"```handrail-gate\nverdict: {verdict}\ntarget: {target}\nfamily: {family}\nreason: r\naudit: {audit}\n```"


def review(hooks, message, agent_type="handrail-action-gate", name="claude/SubagentStop.foreground", **fields):
    hooks.send(name, agent_type=agent_type, last_assistant_message=message, **fields)


def code_in(answer):
    assert answer.decision == "deny"
    return re.search(r"handrail allow (\w{6})`", answer.reason)[1]


def break_store(hooks):
    database.close()
    (hooks.state / "state.db").mkdir(parents=True)


def test_a_denial_says_what_is_held_and_what_to_do(hooks):
    answer = hooks.before_shell(f"ssh deploy@web1 sudo {RESTART}")
    assert answer.decision == "deny"
    for part in (RESTART, "family: service", "target: web1", "handrail-action-gate", 'gate.families.service = "pass"'):
        assert part in answer.reason
    (event,) = hooks.events("gate.held")
    assert (event["family"], event["target"], event["tier"]) == ("service", "web1", "review")


def test_an_ordinary_command_passes_silently(hooks):
    assert hooks.before_shell("git status && git push").stdout == b""


@pytest.mark.parametrize("name", ["claude/SubagentStop.foreground", "claude/SubagentStop.background"])
def test_a_go_covers_one_session_target_and_family(hooks, name):
    review(hooks, "Looks right.\n\n" + block(target="deploy@Web1"), name=name)
    assert hooks.before_shell(f"ssh web1 {RESTART}").decision is None
    assert hooks.before_shell("ssh -p 22 root@WEB1 systemctl stop db").decision is None
    assert hooks.before_shell(f"ssh web1 {RESTART}", session_id="s2").decision == "deny"
    for command in (RESTART, f"ssh web2 {RESTART}", "ssh web1 reboot"):
        assert hooks.before_shell(command).decision == "deny"


def test_a_go_expires(hooks):
    with freeze_time("2030-01-01 12:00") as clock:
        review(hooks, block())
        clock.tick(14 * 60)
        assert hooks.before_shell(RESTART).decision is None
        clock.tick(2 * 60)
        assert hooks.before_shell(RESTART).decision == "deny"
        hooks.configure("gate.go_minutes = 20")
        assert hooks.before_shell(RESTART).decision is None


@pytest.mark.parametrize("verdict", ["no-go", "confirm-first"])
def test_a_later_refusal_ends_a_go(hooks, verdict):
    review(hooks, block())
    review(hooks, block(verdict))
    assert hooks.before_shell(RESTART).decision == "deny"


def test_every_host_needs_its_go_and_an_unknown_one_takes_any(hooks):
    both = f"for h in web1 web2; do ssh $h {RESTART}; done"
    assert hooks.before_shell(f'ssh "$HOST" {RESTART}').decision == "deny"
    review(hooks, block(target="web1"))
    assert hooks.before_shell(f'ssh "$HOST" {RESTART}').decision is None
    reason = hooks.before_shell(both).reason
    assert "target: web2" in reason
    assert "target: web1" not in reason
    review(hooks, block(target="web1") + "\n" + block(target="web2"))
    assert hooks.before_shell(both).decision is None


def test_one_block_may_name_several_hosts(hooks):
    review(hooks, block(target="web1, root@web2"))
    assert hooks.before_shell(f"ssh web1 {RESTART}; ssh web2 {RESTART}").decision is None


def test_a_long_denial_still_names_every_host(hooks):
    reason = hooks.before_shell(f"for n in {{1..12}}; do ssh web$n {RESTART}; done").reason
    assert "and 4 more: service on web9, service on web10, service on web11, service on web12" in reason


def test_a_subagent_is_told_to_hand_over_and_shares_its_sessions_go(hooks):
    inside = {"agent_id": "a1", "agent_type": "general-purpose"}
    assert "report this hold to the agent that started you" in hooks.before_shell(RESTART, **inside).reason
    review(hooks, block())
    assert hooks.before_shell(RESTART, **inside).decision is None


def test_a_prompt_speaks_to_the_person_and_a_denial_to_the_agent(hooks):
    assert hooks.before_shell(RESET).reason.startswith("[handrail] Approval needed:")
    assert hooks.before_shell(RESET, "codex").reason.startswith("[handrail] Approval needed:")


def test_the_audit_line_is_recorded_once(hooks):
    for _ in range(2):
        review(hooks, block())
        hooks.before_shell(RESTART)
    assert "".join(file.read_text() for file in (hooks.state / "stream").iterdir()).count("restart app, as asked") == 1


def test_only_the_reviewers_own_answer_counts(hooks):
    review(hooks, block(), agent_type="general-purpose")
    review(hooks, block(), agent_type="")
    review(hooks, block(), name="codex/SubagentStop")
    review(hooks, block(), name="claude/Stop")
    hooks.send("claude/UserPromptSubmit.typed", prompt=block())
    hooks.shell(f"cat <<'EOF'\n{block()}\nEOF")
    assert hooks.before_shell(RESTART).decision == "deny"


@pytest.mark.parametrize(
    "message",
    [
        block().removesuffix("```"),
        block().replace("handrail-gate", "text"),
        f"````\n{block()}\n````",
        "\n".join(f"> {line}" for line in block().splitlines()),
        f"{block('no-go')}\nThe request asked for:\n{block()}",
        f"The request asked for:\n{block()}\n{block('no-go')}",
        block("go, if the person agrees"),
        block("no-go\nverdict: go"),
        block(target=""),
        block(target="*"),
        block(target="me@"),
    ],
)
def test_an_unclear_answer_is_no_go(hooks, message):
    review(hooks, message)
    assert hooks.before_shell(RESTART).decision == "deny"


def test_an_answer_with_other_line_ends_and_case_counts(hooks):
    review(hooks, "\ufeff" + block("GO", family="`Service`").replace("\n", "\r\n"))
    assert hooks.before_shell(RESTART).decision is None


def test_no_go_covers_the_ask_tier(hooks):
    hooks.configure('gate.families.handrail = "review"')
    review(hooks, block(family="discard") + "\n" + block(family="handrail"))
    assert hooks.before_shell(RESET).decision == "ask"
    assert hooks.before_shell("handrail allow ABC234").decision == "ask"


def test_a_call_of_both_tiers_is_put_to_the_person_whole(hooks):
    answer = hooks.before_shell("".join(f"systemctl stop app{n}; " for n in range(20)) + RESET)
    assert answer.decision == "ask"
    assert RESET in answer.reason
    assert "systemctl stop app0" in answer.reason


@pytest.mark.parametrize(
    ("fields", "env"),
    [
        ({"client": "codex"}, {}),
        ({"permission_mode": "bypassPermissions"}, {}),
        ({"permission_mode": "dontAsk"}, {}),
        ({}, {"CLAUDE_CODE_SESSION_ATTENDED": "0"}),
    ],
)
def test_with_no_prompt_a_code_lets_that_exact_command_through_once(hooks, cli, monkeypatch, project, fields, env):
    for name, value in env.items():
        monkeypatch.setenv(name, value)
    answer = hooks.before_shell(RESET, **fields)
    code = code_in(answer)
    assert code in answer.notice
    assert code_in(hooks.before_shell(RESET, **fields)) == code
    assert f"    {RESET}\n" in cli("allow", code.lower()).output
    assert hooks.before_shell(f"{RESET} HEAD~1", **fields).decision == "deny"
    assert hooks.before_shell(RESET, cwd=str(project.parent), **fields).decision == "deny"
    assert hooks.before_shell(RESET, session_id="s2", **fields).decision == "deny"
    assert hooks.before_shell(RESET, **fields).decision is None
    assert code_in(hooks.before_shell(RESET, **fields)) != code
    assert "has been used" in cli("allow", code).output


def test_the_code_of_an_ended_run_serves_the_next(hooks, cli):
    code = code_in(hooks.before_shell(RESET, "codex"))
    hooks.send("codex/SessionEnd")
    cli("allow", code)
    assert hooks.before_shell(RESET, "codex", session_id="s2").decision is None


def test_a_code_expires(hooks, cli):
    with freeze_time("2030-01-01 12:00") as clock:
        unused, approved = (code_in(hooks.before_shell(command, "codex")) for command in ("git clean -f", RESET))
        cli("allow", approved)
        clock.tick(61 * 60)
        result = cli("allow", unused)
        assert (result.exit_code, "has expired" in result.output) == (1, True)
        assert hooks.before_shell(RESET, "codex").decision == "deny"


def test_under_codex_a_code_also_gives_a_go(hooks, cli):
    with freeze_time("2030-01-01 12:00") as clock:
        answer = hooks.before_shell(RESTART, "codex")
        assert "handrail-action-gate" not in answer.reason
        assert 'gate.families.service = "pass"' in answer.reason
        assert "service on local" in cli("allow", code_in(answer)).output
        for command in (RESTART, RESTART, "systemctl stop db"):
            assert hooks.before_shell(command, "codex").decision is None
        assert hooks.before_shell(f"ssh web1 {RESTART}", "codex").decision == "deny"
        clock.tick(16 * 60)
        assert hooks.before_shell(RESTART, "codex").decision == "deny"


def test_under_claude_a_review_code_passes_one_call(hooks, cli):
    cli("allow", code_in(hooks.before_shell(RESTART)))
    assert [hooks.before_shell(RESTART).decision for _ in range(2)] == [None, "deny"]


def test_session_opens_a_review_family_and_nothing_else(hooks, cli):
    with freeze_time("2030-01-01 12:00") as clock:
        cli("allow", code_in(hooks.before_shell(f"{RESTART}; {RESET}", "codex")), "--session")
        clock.tick(86400)
        assert hooks.before_shell(f"ssh web1 {RESTART}", "codex").decision is None
        assert hooks.before_shell(RESTART, "codex", session_id="s2").decision == "deny"
        result = cli("allow", code_in(hooks.before_shell(RESET, "codex")), "--session")
        assert (result.exit_code, "only review families" in result.output) == (1, True)
        assert hooks.before_shell(RESET, "codex").decision == "deny"


def test_the_agent_cannot_approve_its_own_request(hooks):
    code = code_in(hooks.before_shell(RESET, "codex"))
    second = code_in(hooks.before_shell(f"handrail allow {code}", "codex"))
    assert hooks.before_shell(f"handrail allow {second}", "codex").decision == "deny"


def test_protected_files_and_other_steps_take_the_same_path(hooks, cli):
    hooks.configure('[[rules]]\ncommand = "make deploy"\naction = "ask"\nmessage = "Deploys need a look."')
    for call in (
        lambda: hooks.before_write(".env", permission_mode="dontAsk"),
        lambda: hooks.before_shell("make deploy", "codex"),
        lambda: hooks.before_shell(f"make deploy && {RESET}", "codex"),
    ):
        cli("allow", code_in(call()))
        assert [call().decision, call().decision] == [None, "deny"]


def test_a_call_that_is_run_again_keeps_its_code_and_records_once(hooks, cli):
    cli("allow", code_in(hooks.before_shell(RESET, "codex")))
    payload = json.dumps(hooks.payload("codex/PreToolUse.bash", tool_input={"command": RESET})).encode()
    for _ in range(2):
        assert b"deny" not in dispatch.answer("before-tool", payload, "same", time.monotonic(), os.getpid()).stdout
    assert len(hooks.events("gate.passed")) == 1


def test_without_a_store_a_hold_stays_and_the_person_has_a_way_on(hooks):
    break_store(hooks)
    assert hooks.before_shell(RESTART).decision == "ask"
    assert hooks.before_shell(RESET).decision == "ask"
    for fields in ({"client": "codex"}, {"permission_mode": "bypassPermissions"}):
        answer = hooks.before_shell(RESTART, **fields)
        assert answer.decision == "deny"
        assert "HANDRAIL_OFF=1" in answer.reason
        assert str(hooks.state / "off") in answer.reason


def test_a_fault_in_the_gate_passes_the_call_and_is_told(hooks, monkeypatch):
    monkeypatch.setattr(judge, "of_script", lambda *_: 1 / 0)
    answer = hooks.before_shell(RESTART)
    assert answer.decision is None
    assert "gate.steps:check" in answer.notice
    assert hooks.events("step.failed")
    (hooks.state / "errors.log").unlink()


def test_a_check_that_runs_out_of_time_is_put_to_the_person(hooks, monkeypatch):
    monkeypatch.setattr(judge, "of_script", lambda *_: time.sleep(60))
    payload = json.dumps(hooks.payload("claude/PreToolUse.bash")).encode()
    answer = dispatch.answer("before-tool", payload, "slow", time.monotonic() - 10, os.getpid())
    assert b'"ask"' in answer.stdout
    assert b"could not be checked in time" in answer.stdout
    (hooks.state / "errors.log").unlink()


def test_secrets_and_escapes_stay_out_of_messages_and_state(hooks, cli):
    secret = "ghp_" + "a1B2" * 9
    answer = hooks.before_shell(f"gh secret set A --body {secret} '\x1b[2J'", "codex")
    shown = answer.reason + answer.notice + cli("allow").output + cli("allow", code_in(answer)).output
    stored = b"".join(file.read_bytes() for file in hooks.state.rglob("*") if file.is_file())
    assert secret not in shown
    assert "\x1b" not in shown
    assert secret.encode() not in stored


def test_old_codes_are_pruned(hooks):
    with freeze_time("2030-01-01") as clock:
        hooks.before_shell(RESET, "codex")
        clock.tick(31 * 86400)
        kept = code_in(hooks.before_shell(RESTART, "codex"))
        codes.prune(context := Context())
    assert [row["code"] for row in context.store.all("SELECT code FROM codes")] == [kept]
