import pytest

from handrail.install import samples


@pytest.fixture
def no_samples(monkeypatch):
    """Skip the sample calls, which are most of an install's time."""
    monkeypatch.setattr(samples, "failures", lambda entries: [])


@pytest.fixture
def settings(home, monkeypatch):
    monkeypatch.chdir(home)
    (home / ".claude").mkdir()
    return home / ".claude" / "settings.json"


@pytest.fixture
def hooks_json(home):
    (home / ".codex").mkdir()
    return home / ".codex" / "hooks.json"
