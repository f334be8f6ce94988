"""A store's git objects. They are written here and not by git, which would touch the times of linked ones."""

import os
import zlib
from collections.abc import Iterable, Iterator, Sequence
from contextlib import suppress
from pathlib import Path

from handrail.errors import HandrailError
from handrail.text import tilde
from handrail.trees import cache, git, records

BATCH_BYTES = 32 << 20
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
        return oid if self._loose(oid) == content else self._write(kind, len(content), [content])

    def digest(self, size: int, chunks: Iterable[bytes]) -> bytes:
        return self.add(b"blob", b"".join(chunks)) if size <= records.CHUNK else self._write(b"blob", size, chunks)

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

    def sizes(self, root: Path, oids: Sequence[bytes], deadline: float) -> list[int]:
        """Hard-link the project's copies of these blobs. Only what is here afterwards counts, whatever its gc does."""
        source = git.common_dir(root) / "objects"
        if source.stat().st_dev != os.stat(self.folder).st_dev:
            return [-1] * len(oids)
        for index in source.glob("pack/pack-*.idx"):
            pack = index.with_suffix(".pack")
            if _link(str(pack), f"{self.folder}/pack/{pack.name}"):
                _link(str(index), f"{self.folder}/pack/{index.name}")
        loose = {folder.name + name for folder in source.glob("??") for name in os.listdir(folder)}
        for name in loose.intersection(oid.hex() for oid in oids):
            git.check_time(deadline)
            _link(f"{source}/{name[:2]}/{name[2:]}", f"{self.folder}/{name[:2]}/{name[2:]}")
        return git.sizes(self.repository, oids, deadline)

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

    def _write(self, kind: bytes, size: int, chunks: Iterable[bytes]) -> bytes:
        draft = f"{self.folder}/.{os.getpid()}-{os.urandom(4).hex()}.handrail-tmp"
        packer = zlib.compressobj(0 if size > UNCOMPRESSED_ABOVE else 1)

        def copied() -> Iterator[bytes]:
            with open(os.open(draft, os.O_WRONLY | os.O_CREAT | os.O_EXCL, 0o600), "wb") as file:
                file.write(packer.compress(b"%s %d\0" % (kind, size)))
                for chunk in chunks:
                    file.write(packer.compress(chunk))
                    yield chunk
                file.write(packer.flush())

        try:
            oid = records.object_id(size, copied(), kind)
            _make_room(path := self.path(oid))
            os.replace(draft, path)
        except BaseException:
            with suppress(FileNotFoundError):
                os.unlink(draft)
            raise
        return oid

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
        _make_room(target)
        os.link(source, target)
    except OSError as error:
        return isinstance(error, FileExistsError)
    return True


def _make_room(path: str) -> None:
    with suppress(FileExistsError):
        os.mkdir(path.rpartition("/")[0], 0o700)
