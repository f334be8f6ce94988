"""Every kind of repository gives back its exact files, and is not changed by being read."""

import os
import shutil
import subprocess

import pytest

from handrail.trees import hashing, scan
from tests.snapshots.disk import contents, put

START = """
git init -q $1 . && mkdir in out && for n in a b in/c out/d; do echo "text $n" > $n; done
git add . && git commit -qm One && echo more >> b && git commit -qam Two
"""
ELSEWHERE = f"mkdir ../origin && (cd ../origin && {START.strip()}\ngit config uploadpack.allowFilter true)\n"
KINDS = {
    "sha256": f"set -- --object-format=sha256 {START} git gc -q",
    "unborn": "git init -q . && echo a > a && echo b > b && git add a",
    "intent to add": f"{START} echo new > new && git add -N new",
    "conflict": f"{START} git checkout -qb x HEAD~ && echo x >> b && git commit -qam X && ! git merge -q @{{-1}}",
    "sparse": f"{START} git sparse-checkout set --sparse-index in && mkdir out && echo mine > out/d",
    "split index": f"{START} git update-index --split-index --index-version 4 && echo TEXT a > a",
    "shallow": f"{ELSEWHERE} git clone -q --depth 1 file://$PWD/../origin .",
    "partial": f"{ELSEWHERE} git clone -q --filter=blob:none file://$PWD/../origin . && rm -rf ../origin",
    "alternates": f"{ELSEWHERE} git clone -q --shared ../origin .",
    "linked": f"{ELSEWHERE} git -C ../origin worktree add -q $PWD",
    "orphaned link": f"{ELSEWHERE} git -C ../origin worktree add -q $PWD && rm -rf ../origin",
    "no file mode": f"{START} git config core.fileMode false && chmod +x a",
    "no symlinks": f"{START} ln -s a l && git add l && git config core.symlinks false && rm l && git checkout -q l",
    "ignore case": f"{START} git config core.ignoreCase true && echo other > A && mkdir IN && echo other > IN/c",
    "eol": f"{START} echo '* text eol=crlf' > .gitattributes && rm a && git checkout -q a",
    "pointers": f"""{START} git config filter.lfs.clean cksum && echo 'big filter=lfs' > .gitattributes
        seq 5000 > big && git add .""",
    "replaced": f"{START} git replace $(git hash-object a) $(git hash-object in/c)",
    "work tree set": f"{START} git config core.worktree /nowhere",
    "broken index": f"{START} echo junk > .git/index",
    "emptied objects": f"{START} for each in .git/objects/??/*; do rm -f $each && : > $each; done",
    "another owner": f"{START} [ $(id -u) != 0 ] || chown -R 12345 .",
    "folder turned link": f"{START} mv out ../out && ln -s ../out out && rm a && mkdir a && echo x > a/x",
}


def everything(folder):
    return {path: (path.stat().st_mode, path.is_file() and path.read_bytes()) for path in folder.rglob("*")}


@pytest.mark.parametrize("kind", KINDS)
def test_the_checkpoint_outlives_it(home, hooks, cli, listed, restore, monkeypatch, kind):
    root = home / "kinds" / "work"
    root.mkdir(parents=True)
    who = {f"GIT_{role}_{what}": "x" for role in ("AUTHOR", "COMMITTER") for what in ("NAME", "EMAIL")}
    subprocess.run(["sh", "-ec", KINDS[kind]], cwd=root, env=os.environ | who, check=True)
    monkeypatch.chdir(root)
    monkeypatch.setattr(scan, "MANY_FILES", 0)
    monkeypatch.setattr(scan, "FILES_PER_SECOND", 0 if len(kind) % 2 else scan.FILES_PER_SECOND)
    before, expected = everything(root.parent), contents(root)
    cli("hook", "pre-edit", input='{"session_id": "s"}')
    (snapshot,) = listed()
    assert snapshot["complete"]
    assert "not swept" not in cli("snapshot", "prune").output
    assert everything(root.parent) == before
    subprocess.run(["git", "gc", "-q", "--prune=now"], capture_output=True, check=False)
    monkeypatch.chdir(home)
    shutil.rmtree(root.parent)
    assert "not swept" not in cli("snapshot", "prune").output
    restore(snapshot["id"])
    assert contents(root) == expected


@pytest.mark.parametrize("python", ["works", "has gone"])
def test_files_are_shared_among_processes(project, take, restore, monkeypatch, python):
    put(project, {f"d/{n}": str(n) for n in range(300)} | {os.fsdecode(b"a\xff"): "odd"})
    subprocess.run(["git", "add", "."], check=True)
    monkeypatch.setattr(hashing, "FILES_PER_PROCESS", 50)
    monkeypatch.setattr(os, "cpu_count", lambda: 3)
    if python == "has gone":
        monkeypatch.setattr("sys.executable", "/nowhere")
    hashed = hashing.hash_files(project, [b"d/%d" % n for n in range(300)], (100, 0, float("inf")))
    assert (len(hashed) == 300) == (python == "works")
    expected, name = contents(project), take()
    shutil.rmtree(project / "d")
    restore(name)
    assert contents(project) == expected
