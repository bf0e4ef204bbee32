"""Hands a large value to worker processes through a mapped file."""

import io
import mmap
import pickle
import sys
import tempfile
from collections.abc import Mapping
from dataclasses import dataclass
from functools import lru_cache
from pathlib import Path
from typing import Any, Generic, TypeVar, cast
from uuid import uuid4
from weakref import WeakSet

from riskbench.errors import UserError

T = TypeVar("T", covariant=True)
ALIGNMENT = 64
_mappings = WeakSet[mmap.mmap]()


@dataclass(frozen=True)
class Shared(Generic[T]):
    """The file is this program's own, in a private folder, so unpickling it is safe."""

    name: str  # In the pool's folder, which is each worker's temporary folder.
    spans: tuple[tuple[int, int], ...]

    @staticmethod
    def write(value: object, folder: Path, written: Mapping[int, "Shared[Any]"]) -> "Shared[Any]":
        """Objects whose id is in `written` have a file already, and are only referred to."""

        class Pickler(pickle.Pickler):
            def reducer_override(self, part: object) -> Any:
                return (_load, (written[id(part)],)) if id(part) in written else NotImplemented

        buffers: list[pickle.PickleBuffer] = []
        Pickler(head := io.BytesIO(), protocol=5, buffer_callback=buffers.append).dump(value)
        path, spans = folder / uuid4().hex, []
        try:
            with path.open("wb") as file:
                for part in (head.getbuffer(), *(buffer.raw() for buffer in buffers)):
                    file.write(bytes(-file.tell() % ALIGNMENT))
                    spans.append((file.tell(), file.tell() + file.write(part)))
        except OSError as error:
            path.unlink(missing_ok=True)
            raise UserError(
                f"The workers' copy of the data cannot be written in {folder.parent}: "
                f"{error.strerror}. Make room there, or set TMPDIR to another folder."
            ) from None
        return Shared(path.name, tuple(spans))

    def read(self, folder: Path) -> T:
        """The value, with read-only arrays that lie in the file."""
        with (folder / self.name).open("rb") as file:
            view = memoryview(mapping := mmap.mmap(file.fileno(), 0, access=mmap.ACCESS_READ))
        _mappings.add(mapping)
        head, *buffers = (view[start:end] for start, end in self.spans)
        return cast(T, pickle.loads(head, buffers=buffers))

    def get(self) -> T:
        """The same, for a job."""
        return cast(T, _load(self))


def release_pages() -> None:
    """Hand back the memory behind every mapped file. What is read again comes back by itself."""
    if sys.platform != "win32":  # Windows does this unasked.
        for mapping in _mappings:
            mapping.madvise(mmap.MADV_DONTNEED)


@lru_cache(maxsize=3)
def _load(shared: Shared[Any]) -> object:
    return shared.read(Path(tempfile.gettempdir()))
