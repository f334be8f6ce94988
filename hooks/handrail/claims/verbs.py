"""The git verbs that can sweep away uncommitted files, each with its flags that take a value."""

SWEEPING = {
    "stash": "-m --message",
    "checkout": "-b -B --orphan",
    "switch": "-c -C --create --force-create",
    "restore": "-s --source",
    "reset": "",
    "clean": "-e --exclude",
}
