"""LightGBM's trees as plain arrays, scored without walking them.

For each code of each feature, a word marks the leaves of a tree that a row with that code could
reach. A row's words have one leaf in common: its own. After QuickScorer (Lucchese et al. 2015).
"""

import re
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any, Self

import numpy as np
from numba import njit
from numba.cpython.unsafe.numbers import trailing_zeros
from numpy.typing import NDArray

from riskbench import Floats, Ints

BLOCK = 64  # Trees scored at a time, so that their words stay in the processor's cache.
CATEGORICAL, BLANK_LEFT, BLANK_SEEN = 1, 2, 8  # Bits of LightGBM's decision type.


@dataclass(frozen=True)
class Trees:
    """Splits run tree after tree. A child below zero is the leaf of its bitwise complement."""

    splits: Ints  # How many each tree has.
    feature: Ints
    goes_left: NDArray[np.uint8]  # For each split, a bit for each of the 256 codes.
    children: Ints
    values: Floats  # By tree and leaf.

    @classmethod
    def parse(cls, texts: Sequence[str], scale: float, medians: Floats) -> Self:
        """Join models in LightGBM's text format, multiplying their leaves by `scale`."""
        text = "\n".join(texts)

        def numbers(key: str, kind: type = np.int32) -> NDArray[Any]:
            return np.array(" ".join(re.findall(f"\n{key}=(.*)", text)).split(), dtype=kind)

        leaves, decision = numbers("num_leaves"), numbers("decision_type")
        values = np.zeros((len(leaves), leaves.max(initial=1)))
        values[np.arange(values.shape[1]) < leaves[:, None]] = numbers("leaf_value", float) * scale
        feature, cuts = numbers("split_feature"), numbers("threshold", float)
        left = np.arange(256) <= cuts[:, None]
        # Where training had no blanks, a blank stands for the feature's median.
        as_median = medians[feature] <= cuts
        left[:, 0] = np.where(decision & BLANK_SEEN, decision & BLANK_LEFT, as_median)
        goes_left = np.packbits(left, axis=1, bitorder="little")
        widths = np.diff(numbers("cat_boundaries"))
        words = np.zeros((np.count_nonzero(widths > 0), 8), dtype="<u4")
        words[np.arange(8) < widths[widths > 0, None]] = numbers("cat_threshold", np.uint32)
        goes_left[decision & CATEGORICAL > 0] = words.view(np.uint8)
        children = np.column_stack([numbers("left_child"), numbers("right_child")])
        return cls(leaves - 1, feature, goes_left, children.astype(np.int8), values)

    def scores(self, codes: NDArray[np.uint8], sizes: Ints) -> Floats:
        scores, starts = np.zeros(codes.shape[1]), np.append(0, np.cumsum(self.splits))
        offsets = np.append(0, np.cumsum(sizes))
        word = np.uint32 if self.values.shape[1] <= 32 else np.uint64
        for first in range(0, len(self.splits), BLOCK):
            words = np.full((offsets[-1], BLOCK), np.iinfo(word).max, dtype=word)
            block = starts[first : first + BLOCK + 1]
            _mark(words, offsets, block, self.feature, self.goes_left, self.children)
            _add(scores, codes, offsets, words, self.values[first : first + BLOCK])
        return scores


@njit(cache=True, nogil=True)
def _mark(
    words: Ints, offsets: Ints, starts: Ints, feature: Ints, goes_left: Ints, children: Ints
) -> None:
    below, sides = np.zeros(64, np.int64), np.zeros(2, np.int64)  # Sets of leaves.
    for tree in range(len(starts) - 1):
        for split in range(starts[tree + 1] - 1, starts[tree] - 1, -1):
            for side in range(2):
                child = np.int64(children[split, side])
                sides[side] = 1 << ~child if child < 0 else below[child]
            below[split - starts[tree]] = sides[0] | sides[1]
            first = offsets[feature[split]]
            for code in range(offsets[feature[split] + 1] - first):
                missed = goes_left[split, code >> 3] >> (code & 7) & 1
                words[first + code, tree] &= ~sides[missed]


@njit(cache=True, nogil=True)
def _add(scores: Floats, codes: Ints, offsets: Ints, words: Ints, values: Floats) -> None:
    common = np.empty(words.shape[1], words.dtype)
    for row in range(len(scores)):
        common[:] = -1
        for feature in range(len(codes)):
            line = np.uint64(offsets[feature] + codes[feature, row])
            for tree in range(BLOCK):
                common[tree] &= words[line, tree]
        total = 0.0
        for tree in range(len(values)):
            leaf: int = trailing_zeros(common[tree])  # type: ignore[call-arg]
            total += values[tree, np.uint64(leaf)]
        scores[row] += total
