import pytest

from handrail.shell.patterns import matches
from tests.shell.reading import last


@pytest.mark.parametrize(
    ("text", "pattern"),
    [
        (".venv/bin/pytest -q", "pytest"),
        ("uv run python -m pytest", "pytest"),
        ("python3.12 x.py", "python*"),
        ("./gradlew test", "./gradlew test"),
        ("npm --silent run test:unit", "npm run test*"),
        ("git -C x push origin --force", "git push --force"),
        ("git push -uf", "git push -f"),
        ("git push --force-with-lease=main", "git push --force-with-lease"),
        ("make -C x -j 4 test", "make test"),
        ("cargo +nightly test", "cargo test"),
        ("kubectl -n prod delete pod x", "kubectl delete pod"),
        ("rm -f -r x", "rm -rf"),
        ("uv run --frozen pytest -q", "uv run pytest"),
        ("python -m pytest", "python -m pytest"),
        ("sudo ls", "sudo"),
        ("ssh me@web1 rm x", "ssh web* rm"),
        ("ssh web1 ls", "ssh web1"),
        ("docker exec api ls", "docker exec"),
    ],
)
def test_matches(text, pattern):
    assert matches(last(text), pattern)


@pytest.mark.parametrize(
    ("text", "pattern"),
    [
        ("echo pytest", "pytest"),
        ("ruff format check", "ruff check"),
        ("npm --silent install test", "npm test"),
        ("git -C push status", "git push"),
        ("git --no-pager log push", "git push"),
        ("git push --force-with-lease", "git push --force"),
        ("git push -- --force", "git push --force"),
        ("uv run ruff", "uv run pytest"),
        ("uv run ruff", "uv publish"),
        ("docker exec api ls", "docker rm"),
        ("ssh db rm x", "ssh web* rm"),
        ("ssh db ls", "ssh web1"),
        ("ls", ""),
        ("ls", "ls 'unclosed"),
    ],
)
def test_does_not_match(text, pattern):
    assert not matches(last(text), pattern)
