import itertools
import json
import os
import signal
import subprocess
import sys

import pytest

from handrail import config
from handrail.install import entries, launchers, plans
from handrail.install.jsontext import parse
from handrail.install.layout import Options
from tests.install.helpers import ENTRIES, commands, configure, state, tree
from tests.support import in_own_mounts

ORIGINAL = '{"hooks": {"Stop": []}}'


def killed_at(step, action):
    """Run the action in a child that is killed just before its nth rename or removal. False if it finished first."""
    if (pid := os.fork()) == 0:
        steps = itertools.count()

        def watch(event, _):
            if event in ("os.rename", "os.remove") and next(steps) == step:
                os.kill(os.getpid(), signal.SIGKILL)

        try:
            sys.addaudithook(watch)
            action()
            os._exit(0)
        finally:
            os._exit(1)
    status = os.waitstatus_to_exitcode(os.waitpid(pid, 0)[1])
    assert status != 1
    return status != 0


@pytest.mark.filterwarnings("ignore:This process .* is multi-threaded")  # the test runner's own thread
@pytest.mark.parametrize("run", ["install", "move", "uninstall"])
def test_a_run_killed_at_any_step_leaves_working_settings(home, settings, hooks_json, monkeypatch, run):
    monkeypatch.setattr(os, "fsync", lambda descriptor: None)
    monkeypatch.setattr(plans.compileall, "compile_dir", lambda *args, **options: True)
    configure('install.settings_defaults.model = "opus"\n[[hooks]]\nevent = "Stop"\ncommand = "notify"')
    settings.write_text(ORIGINAL)
    before, options, loaded = tree(home, [".local"]), Options(bin=home / "new"), config.load()
    action = plans.uninstall if run == "uninstall" else plans.install
    for step in itertools.count():
        if run != "install":
            plans.install(Options(bin=home / "old"), loaded)
        killed = killed_at(step, lambda: action(options, loaded))
        for file in filter(os.path.exists, (settings, hooks_json)):
            scripts = [found.entry.script for found in entries.in_file(parse(file.read_text()))]
            assert all(script.exists() for script in scripts if script)
        action(options, loaded)
        assert len(commands(settings)) == (0 if run == "uninstall" else ENTRIES + 1)
        plans.uninstall(Options(), loaded)
        assert tree(home, [".local"]) == before, step
        if not killed:
            break
    assert step > 10


def test_a_full_disk_under_one_target_leaves_the_other_unchanged(request, cli, settings, hooks_json):
    if in_own_mounts(request):
        subprocess.run(["mount", "-t", "tmpfs", "-o", "size=4k", "tmpfs", hooks_json.parent], check=True)
        settings.write_text(ORIGINAL)
        hooks_json.write_text(ORIGINAL)
        assert "No space left on device. Your settings are still valid." in cli("install").stderr
        assert settings.read_text() == hooks_json.read_text() == ORIGINAL
        assert os.listdir(hooks_json.parent) == ["hooks.json"]


def test_installers_at_once_do_the_work_once(settings):
    settings.write_text(ORIGINAL)
    argv = [sys.executable, "-m", "handrail", "install"]
    running = [subprocess.Popen(argv, stdout=subprocess.DEVNULL) for _ in range(3)]
    assert [each.wait() for each in running] == [0, 0, 0]
    assert len(commands(settings)) == ENTRIES and len(list(state().glob("backups/*.bak.*"))) == 1


@pytest.mark.parametrize("there_at_first", [False, True])
@pytest.mark.parametrize("looks", [1, 2])
def test_an_entry_stays_ours_while_another_installer_adds_or_removes_its_script(
    home, monkeypatch, there_at_first, looks
):
    seen = itertools.chain([there_at_first] * looks, itertools.repeat(not there_at_first))
    with monkeypatch.context() as patch:
        patch.setattr(os.path, "exists", lambda path: next(seen))
        patch.setattr(launchers, "is_ours", lambda path: next(seen))
        script = entries.from_manifest("claude", home)[0].script
    assert script


def test_holds_hold_while_the_scripts_are_replaced(hooks, home, project, monkeypatch):
    plans.install(Options(), config.load())
    payload = hooks.payload("claude/PreToolUse.write", tool_input={"file_path": ".env", "content": ""})
    (home / "payload").write_text(json.dumps(payload))
    loop = "while [ ! -e ~/done ]; do ~/.local/bin/handrail-before-tool < ~/payload || echo failed; done"
    with subprocess.Popen(["sh", "-c", loop], stdout=subprocess.PIPE, text=True) as session:
        try:
            answers = []
            for version in range(4):
                answers.append(session.stdout.readline())
                monkeypatch.setattr(sys, "path", [*sys.path, f"/{version}/site-packages"])
                assert plans.install(Options(), config.load()).copies.write
        finally:
            (home / "done").touch()
        answers += session.stdout.readlines()
    assert all('"permissionDecision": "ask"' in answer for answer in answers)
