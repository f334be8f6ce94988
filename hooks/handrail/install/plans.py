"""Installing and uninstalling: a plan is made from the files as they are, and then carried out.

The order of the steps keeps every entry pointing at a working script, wherever a run is killed.
"""

import compileall
import os
import re
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass, replace
from pathlib import Path

from handrail import __version__, files, worker_control
from handrail.config import Config
from handrail.errors import HandrailError
from handrail.install import copies, entries, launchers, layout, receipt, rewrites
from handrail.install.copies import Copies
from handrail.install.layout import Options
from handrail.install.merge import Added
from handrail.install.receipt import Receipt
from handrail.install.rewrites import Rewrite
from handrail.protected import RECEIPT
from handrail.text import tilde

ATTEMPTS = 5
_BEARS_ON_INSTALL = re.compile(r"it is not|not read|\[\[hooks|`(hooks|paths|install)\b")
_NEW_CONFIG = b"""\
# Your Handrail settings. Put only the ones that you change here, so that the rest follow upgrades.
# `handrail config defaults` lists them all, and `handrail config set KEY VALUE` changes one.
"""


@dataclass
class Plan:
    folder: Path
    rewrites: list[Rewrite]
    copies: Copies
    last: Receipt
    new_config: bool = False

    @property
    def changes(self) -> bool:
        return any((self.new_config, self.copies.write, self.copies.remove, *(each.changes for each in self.rewrites)))


def to_install(options: Options, config: Config) -> Plan:
    for problem in config.problems:  # an entry that was only misread must not be taken for one that was removed
        if _BEARS_ON_INSTALL.match(problem.removeprefix(f"{tilde(config.file)}: ")):
            raise HandrailError(f"{problem} Run `handrail config edit`.")
    launchers.require_lasting_package()
    rewrites.require_writable(config.state / RECEIPT)
    last = receipt.load(config.state)
    folder, targets = layout.bin_folder(options, config, last), layout.targets(options, last)
    changes = [rewrites.to_install(target, config, folder) for target in targets]
    wanted = copies.shipped([folder], layout.claude_homes(targets), config.state)
    former = copies.shipped(_folders_in_use(changes), [], config.state)
    return Plan(folder, changes, copies.plan(wanted, former, last.copies), last, not os.path.lexists(config.file))


def to_uninstall(options: Options, config: Config) -> Plan:
    last = receipt.load(config.state)
    folder, targets = layout.bin_folder(options, config, last), layout.targets(options, last)
    # A file that we never touched may be as broken as it likes.
    touched = (each for each in targets if each.added or b"handrail-" in files.read_or_empty(Path(each.path)))
    changes = [rewrites.to_uninstall(target, config) for target in touched]
    former = copies.shipped({folder, *_folders_in_use(changes)}, layout.claude_homes(targets), config.state)
    return Plan(folder, changes, copies.plan({}, former, last.copies), last)


def install(options: Options, config: Config) -> Plan:
    to_install(options, config)  # a refusal leaves no trace, not even the lock
    with _turn(config):
        compileall.compile_dir(files.DATA.parent, quiet=2)
        plan = _until_written(lambda: _wire(to_install(options, config), config))
        plan.copies.clear()
        receipt.save(config.state, _receipt(plan, config, receipt.load(config.state).folders))
        if plan.new_config:
            files.append(config.file, _NEW_CONFIG)
        if plan.copies.write:
            worker_control.stop(config.state)
    return plan


def uninstall(options: Options, config: Config) -> Plan:
    def unwire() -> tuple[Plan, bool]:
        plan = to_uninstall(options, config)
        return plan, rewrites.commit(plan.rewrites, config)

    plan = to_uninstall(options, config)
    if not (plan.changes or config.state.exists()):
        return plan
    with _turn(config):
        plan = _until_written(unwire)
        plan.copies.clear()
        worker_control.stop(config.state)
        _sweep(plan)
        guessed = () if plan.last.version else ("agents", "skills")
        holders = {folder for path in plan.copies.remove for folder in path.parents[:2]}
        own = [folder for folder in holders if folder.name in guessed or folder.match("skills/handrail-*")]
        for folder in sorted({*own, *map(Path, plan.last.folders)}, reverse=True):
            with suppress(OSError):  # it holds something of the user's by now
                folder.rmdir()
        (config.state / RECEIPT).unlink(missing_ok=True)
    return plan


@contextmanager
def _turn(config: Config) -> Iterator[None]:
    try:
        with files.locked(config.state / layout.LOCK):
            yield
    except OSError as error:
        where = f" at {tilde(error.filename)}" if error.filename else ""
        raise HandrailError(
            f"Stopped{where}: {error.strerror}. Your settings are still valid. Mend that, and run this again to finish."
        ) from error


def _until_written(attempt: Callable[[], tuple[Plan, bool]]) -> Plan:
    earlier = None
    for _ in range(ATTEMPTS):
        plan, written = attempt()
        if earlier:
            plan.copies.write |= earlier.copies.write
        if written:
            return plan
        earlier = plan
    raise HandrailError("Another program keeps changing the settings, so they were left as they are. Try again.")


def _wire(plan: Plan, config: Config) -> tuple[Plan, bool]:
    paths = [*plan.copies.write, *(each.real_path for each in plan.rewrites if each.changes)]
    missing = {folder for path in paths for folder in path.parents if not folder.exists()}
    # Written ahead and owning both the old and the new, so that a run killed below can be completed or undone.
    ahead = _receipt(plan, config, sorted({*plan.last.folders, *map(str, missing)}))
    ahead.targets = [replace(each.target, added=each.before | (each.target.added or Added())) for each in plan.rewrites]
    ahead.copies |= plan.last.copies
    receipt.save(config.state, ahead)
    for folder in sorted(missing):
        folder.mkdir(exist_ok=True)
    _sweep(plan)
    plan.copies.put()
    return plan, rewrites.commit(plan.rewrites, config)


def _receipt(plan: Plan, config: Config, folders: list[str]) -> Receipt:
    targets = [each.target for each in plan.rewrites]
    written = [*plan.copies.digests, *(target.path for target in targets), str(layout.environments())]
    protected = sorted({*written, *map(os.path.realpath, written)})
    digest, where = receipt.manifest_digest(), (str(plan.folder), str(config.bin))
    return Receipt(__version__, digest, *where, targets, dict(plan.copies.digests), folders, protected)


def _folders_in_use(changes: list[Rewrite]) -> set[Path]:
    return {
        script.parent for each in changes for found in entries.in_file(each.old.root) if (script := found.entry.script)
    }


def _sweep(plan: Plan) -> None:
    """Remove the drafts that a killed run left."""
    paths = [*map(Path, plan.copies.digests | plan.last.copies), *(each.real_path for each in plan.rewrites)]
    for folder in {path.parent for path in paths}:
        for draft in (*folder.glob(".*.handrail-tmp"), *folder.glob(".*.handrail-new")):
            draft.unlink(missing_ok=True)
