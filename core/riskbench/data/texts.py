"""Work on whole arrays of text."""

from collections.abc import Sequence
from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from numpy.typing import NDArray

from riskbench.arrays import Bools, Ints

SAMPLE = 5000
Texts = Any  # An Arrow array of large strings.
Packed = tuple[Ints | None, Texts]  # Codes into distinct texts or, if few repeat, just the texts.
LETTER = "[a-zà-öø-ž]"  # Far quicker to compile than the class of all letters.


def matches(texts: Texts, pattern: str) -> Bools:
    """Which texts match the whole of `pattern`, in any letter case."""
    if not len(texts):
        return np.zeros(0, dtype=bool)
    found = pc.match_substring_regex(texts, f"^(?:{pattern})$", ignore_case=True)
    return np.asarray(found.to_numpy(zero_copy_only=False), dtype=bool)


def parts(texts: Texts, pattern: str) -> dict[str, Texts]:
    """The named groups of `pattern`, which are empty where it does not match."""
    found = pc.extract_regex(texts, f"(?i)^(?:{pattern})$")
    return {f.name: part.fill_null("") for f, part in zip(found.type, found.flatten(), strict=True)}


def among(texts: Texts, words: Sequence[str]) -> Bools:
    """Which texts are one of `words`, in any letter case."""
    known = pa.array([word.lower() for word in words], pa.large_string())
    found = np.diff(bounds(texts)) <= max(len(word.encode()) for word in words)
    short = pc.utf8_lower(texts.take(np.flatnonzero(found)))  # Few, in a long column.
    found[found] = pc.is_in(short, known).to_numpy(zero_copy_only=False)
    return found


def tabulated(column: Texts) -> tuple[Ints, Texts]:
    """Each row's code into the texts. In a long column where hardly any repeat, all are kept."""
    column = column.fill_null("") if column.null_count else column
    if len(column) > 20 * SAMPLE and _varied(column):
        return np.arange(len(column), dtype=np.int32), pa.concat_arrays(_chunks(column))
    return _encoded(column)


def packed(texts: Texts) -> Packed:
    """A run of a column in little memory."""
    head = texts[:500]
    return _encoded(texts) if len(head.unique()) < 0.8 * len(head) else (None, texts)


def raw_bytes(texts: Texts) -> NDArray[np.uint8]:
    """The texts end to end, where one glance can rule a character out."""
    ends = bounds(texts)
    return np.frombuffer(texts.buffers()[2] or b"", np.uint8)[ends[0] : ends[-1]]


def bounds(texts: Texts) -> Ints:
    """Where each text starts among the bytes, and where the last ends."""
    assert texts.type == pa.large_string()
    return np.frombuffer(texts.buffers()[1], np.int64, len(texts) + 1, 8 * texts.offset)


def _encoded(texts: Texts) -> tuple[Ints, Texts]:
    chunks = _chunks(texts.dictionary_encode())
    distinct = chunks[-1].dictionary
    kind = np.min_scalar_type(-1 - len(distinct))
    return np.concatenate([chunk.indices.to_numpy() for chunk in chunks], dtype=kind), distinct


def trimmed(texts: Texts) -> Texts:
    raw = raw_bytes(texts).view(np.int8)  # Bytes beyond ASCII come out negative.
    return pc.utf8_trim_whitespace(texts) if raw.min(initial=127) <= ord(" ") else texts


def _varied(column: Texts) -> bool:
    starts = np.random.default_rng(0).choice(len(column) // 100, SAMPLE // 100, replace=False)
    sample = pa.chunked_array(
        [c for start in starts for c in _chunks(column.slice(100 * start, 100))]
    )
    return len(sample.unique()) > 0.98 * SAMPLE


def _chunks(column: Any) -> list[Any]:
    return list(getattr(column, "chunks", [column]))
