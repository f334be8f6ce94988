import pytest

from tests.shell.reading import read, writes


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("x >a 2>>b &>c >|d >&e", "write P/a, write P/b, write P/c, write P/d, write P/e"),
        ("x >/dev/null 2>&1 >&- >/dev/stderr <a > >(cat)", ""),
        ("> a; { x; } > b", "write P/a, write P/b"),
        ("ssh h 'x > /a' > b", "write /a remote, write P/b"),
        ("tee -a a /dev/null", "write P/a"),
        ("sed -i.bak s/a/b/ a b", "write P/a, write P/b"),
        ("sed -i '' -e s/a/b/ a", "write P/a"),
        ("sed -Ei '' s/a/b/ a", "write P/a"),
        ("sed -n s/i/b/p a", ""),
        ("perl -0pi -e s/a/b/ a", "write P/a"),
        ("perl -Mstrict -ne print a", ""),
        ("perl script.pl -i a", ""),
        ("gawk -i inplace 1 a", "write P/a"),
        ("cp a b", "write P/b"),
        ("cp a/x b/y c", "write P/c/x, write P/c/y"),
        ("cp -t c a", "write P/c/a"),
        ("cp -r a/. b/", "write P/b -r"),
        ("cp $X/.env b/", "write P/b/.env"),
        ("mkdir -p d && cp a d", "write P/d, write P/d/a"),
        ("mv a b/", "delete P/a, write P/b/a"),
        ("install -m 755 a /bin/b", "write /bin/b"),
        ("ln -s /x/a", "write P/a"),
        ("rm --recur -- -f", "delete P/-f -r"),
        ("rm --help a", ""),
        ("rm ''", ""),
        ("rmdir a; unlink b; shred -n 3 c", "delete P/a, delete P/b, delete P/c"),
        ("touch -r a b; truncate -s 0 c", "write P/b, write P/c"),
        ("dd if=a of=/dev/sda", "write /dev/sda"),
        ("dd if=a of=~/b", "write /home/user/b"),
        ("chmod -R -x a; chown me b", "metadata P/a -r, metadata P/b"),
        ("rsync -a --delete a/ /b", "write /b -r, delete /b -r some"),
        ("rsync -an --delete a/ /b", ""),
        ("rsync -avt a/ b", "write P/b -r"),
        ("scp -P 22 a me@h:/b", "write /b remote"),
        ("scp h:/x/a b/", "write P/b/a"),
        ("curl -sSLo a -H 'x: y' http://h; curl -O http://h/b?c", "write P/a, write P/b"),
        ("wget -qO- http://h; wget -O a http://h; sort -o b c", "write P/a, write P/b"),
        ("tar czf a.tgz b; tar -xf a.tgz -C /c; tar tf a", "write P/a.tgz, write /c -r some"),
        ("git -C x mv a b; git rm -r c; git rm --cached d", "delete P/x/a, write P/x/b, delete P/c -r"),
        ("git restore a; git restore --staged b; git checkout main -- c", "write P/a, write P/c"),
        ("find .git -type f -delete", "delete P/.git -r"),
        ("find a /b -name '*.o' -delete", "delete P/a -r some, delete /b -r some"),
        ("find -type d -delete", "delete P -r some"),
        ("find -delete -name a", "delete P -r"),
        ("find /a -mtime +1 -exec rm {} +", "delete /a -r some"),
        ("find /a -exec sh -c 'rm \"$1\"' _ {} \\;", "delete /a -r"),
        ("find /a -name b -exec sh -c 'rm {}' \\;", "delete /a -r some"),
        ("find /a -print0 | xargs -0 rm", "delete /a -r"),
        ("find /a | grep b | xargs sed -i s/a/b/", "write /a -r some"),
        ('find /a -name b | while read -r f; do rm "$f"; done', "delete /a -r some"),
        ("rm -r $(find /a -name b)", "delete /a -r some"),
        ("ls -d /a/b* c | xargs rm -r", "delete /a/b* -r, delete P/c -r"),
        ("ls -t /a/*.log | tail -n +4 | xargs rm", "delete /a some"),
        ("ls /a | xargs rm", "delete ?{}"),
        ("fd -e log . /a -x rm", "delete /a -r some"),
        ("fd . /a | xargs rm", "delete /a -r"),
        ("echo ~ | xargs rm -r", "delete /home/user -r"),
        ("cat list | xargs rm", "delete ?{}"),
    ],
)
def test_writes(text, expected):
    assert ", ".join(writes(text)) == expected


def test_a_folder_on_disk_is_copied_into_and_moved_whole(tmp_path):
    (tmp_path / "d").mkdir()
    assert writes("cp a d; mv d e", tmp_path) == ["write P/d/a", "delete P/d -r", "write P/e -r"]


def test_a_redirect_names_its_command_if_it_has_only_one():
    first, second = read("echo $(date) > a; { x; y; } > b").writes
    assert (first.command.program, second.command) == ("echo", None)


@pytest.mark.parametrize(
    ("tests", "is_hit"),
    [
        ("-name .git", True),
        ("-name .git -prune", True),
        ("! -name .git", False),
        ("-name .git -prune -o -empty", False),
    ],
)
def test_find_names_a_file_that_it_is_sure_to_hit(project, tests, is_hit):
    assert ("delete P/.git -r" in writes(f"find . {tests} -exec rm -r {{}} +", project)) == is_hit
