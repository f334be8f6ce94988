"""A store's git objects. They are written here and not by git, which would touch the times of linked ones."""

import hashlib
import os
import zlib
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from contextlib import suppress
from itertools import chain
from pathlib import Path

from handrail.errors import HandrailError
from handrail.project import common_dir
from handrail.text import tilde
from handrail.trees import cache, git, records
from handrail.trees.records import Record

BATCH_BYTES = 32 << 20
BLOCK = 4000
"""A smaller object takes one block of the disk, compressed or not."""
UNCOMPRESSED_ABOVE = 8 << 20
"""Such files are mostly compressed already, and a hook has no time to try."""


class Damaged(HandrailError):
    pass


class Objects:
    def __init__(self, repository: Path) -> None:
        self.repository = repository
        self.folder = f"{repository}/objects"

    def path(self, oid: bytes) -> str:
        name = oid.hex()
        return f"{self.folder}/{name[:2]}/{name[2:]}"

    def add(self, kind: bytes, content: bytes) -> bytes:
        oid = records.object_id(len(content), [content], kind)
        # One that is here already is checked: a power cut can leave it empty.
        if self._loose(oid) != content:
            level = 0 if len(content) < BLOCK else 1
            self._write([zlib.compress(b"%s %d\0%s" % (kind, len(content), content), level)], lambda: oid)
        return oid

    def digest(self, size: int, chunks: Iterable[bytes]) -> bytes:
        if size <= records.CHUNK:
            return self.add(b"blob", b"".join(chunks))
        packer, hashed = zlib.compressobj(0 if size > UNCOMPRESSED_ABOVE else 1), hashlib.sha1(usedforsecurity=False)

        def packed() -> Iterator[bytes]:
            for chunk in chain([b"blob %d\0" % size], chunks):
                hashed.update(chunk)
                yield packer.compress(chunk)
            yield packer.flush()

        self._write(packed(), hashed.digest)
        return hashed.digest()

    def read(self, oid: bytes) -> bytes:
        """One small object, with no subprocess unless it is packed."""
        content = self._loose(oid)
        return next(self.contents([oid])) if content is None else content

    def contents(self, oids: Sequence[bytes]) -> Iterator[bytes]:
        """Each object's content in turn, checked against its id."""
        batch: list[bytes] = []
        total = 0
        for oid, size in zip(oids, git.sizes(self.repository, oids), strict=True):
            if size < 0:
                raise self._damaged(oid)
            batch.append(oid)
            if (total := total + size) > BATCH_BYTES:
                yield from self._batch(batch)
                batch, total = [], 0
        yield from self._batch(batch)

    def can_borrow(self, root: Path) -> bool:
        source = common_dir(root) / "objects"
        return os.path.isdir(source) and source.stat().st_dev == os.stat(self.folder).st_dev

    def lacking(self, root: Path, hashed: Mapping[bytes, Record], deadline: float) -> list[bytes]:
        """Hard-link the project's copies of these files. Only what is here afterwards counts, whatever its gc does."""
        oids = list(map(records.oid, hashed.values()))
        try:
            self._borrow(common_dir(root) / "objects", oids, deadline)
            sizes = git.sizes(self.repository, oids, deadline)
        except (OSError, git.GitError):
            return list(hashed)
        return [name for name, size in zip(hashed, sizes, strict=True) if size != records.size(hashed[name])]

    def _borrow(self, source: Path, oids: Sequence[bytes], deadline: float) -> None:
        for index in source.glob(f"pack/pack-{'?' * 40}.idx"):  # a longer name is of a SHA-256 repository
            pack = index.with_suffix(".pack")
            if _link(str(pack), f"{self.folder}/pack/{pack.name}"):
                _link(str(index), f"{self.folder}/pack/{index.name}")
        loose = {folder.name + name for folder in source.glob("??") for name in os.listdir(folder)}
        for name in loose.intersection(map(bytes.hex, oids)):
            git.check_time(deadline)
            _link(f"{source}/{name[:2]}/{name[2:]}", f"{self.folder}/{name[:2]}/{name[2:]}")

    def _loose(self, oid: bytes) -> bytes | None:
        try:
            with open(self.path(oid), "rb", buffering=0) as file:
                return zlib.decompress(file.read()).partition(b"\0")[2]
        except (FileNotFoundError, zlib.error):
            return None

    def _batch(self, oids: Sequence[bytes]) -> Iterator[bytes]:
        asked = "".join(f"{oid.hex()}\n" for oid in oids).encode()
        args = "cat-file", "--buffer", "--batch=%(objecttype) %(objectsize)"
        output, start = git.run(self.repository, *args, stdin=asked, ok=(0, 128)).stdout if oids else b"", 0
        for oid in oids:
            body = output.find(b"\n", start) + 1
            kind, _, size = output[start:body].strip().partition(b" ")
            content = output[body : body + int(size)] if size.isdigit() else b""
            if records.object_id(len(content), [content], kind) != oid:
                raise self._damaged(oid)
            start = body + len(content) + 1
            yield content

    def _write(self, packed: Iterable[bytes], oid: Callable[[], bytes]) -> None:
        """The id need not be known until all is written."""
        draft = f"{self.folder}/.{os.getpid()}-{os.urandom(4).hex()}.handrail-tmp"
        try:
            with open(os.open(draft, os.O_WRONLY | os.O_CREAT | os.O_EXCL, 0o600), "wb", BLOCK) as file:
                file.writelines(packed)
            _place(os.replace, draft, self.path(oid()))
        except BaseException:
            with suppress(FileNotFoundError):
                os.unlink(draft)
            raise

    def distrust_caches(self) -> None:
        """They say which objects are here, and would keep later snapshots from storing a lost one again."""
        for path in self.repository.glob("cache/*/*"):
            if path.name == cache.RECENT or path.suffix == ".base":
                path.unlink(missing_ok=True)

    def _damaged(self, oid: bytes) -> Damaged:
        self.distrust_caches()
        return Damaged(
            f"Object {oid.hex()[:10]} in {tilde(self.repository)} is missing or damaged. "
            "Name the files that you need, or choose another snapshot from `handrail snapshot list`."
        )


def _link(source: str, target: str) -> bool:
    try:
        _place(os.link, source, target)
    except OSError as error:
        return isinstance(error, FileExistsError)
    return True


def _place(how: Callable[[str, str], None], source: str, target: str) -> None:
    try:
        how(source, target)
    except FileNotFoundError:
        with suppress(FileExistsError):
            os.mkdir(target.rpartition("/")[0], 0o700)
        how(source, target)
