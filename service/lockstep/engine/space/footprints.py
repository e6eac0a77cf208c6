"""Where a shape overlaps the marked cells of a map.

Read row after row, the map is one string of bits and the shape a few runs in it. Widening the
marks to a run's length and shifting them to its place settles that run everywhere at once. A
shape of very many runs goes through Fourier transforms instead, whose cost ignores the shape.
"""

import numpy as np
from numpy.typing import NDArray

from lockstep.engine.runtime.budget import SLICE, Budget, Work, slices
from lockstep.engine.runtime.kernels import kernel
from lockstep.engine.runtime.kernels.arrays import U64
from lockstep.model.cells import Mask

MAX_RUNS = 6_000
"""About where the two methods cost the same."""

_BLOCK = 1 << 18  # one transform is about a slice of work


def overlaps(marks: Mask, shape: Mask, budget: Budget) -> Work[Mask]:
    """Per cell, whether `shape` with its top left corner there covers a mark.

    Places where the shape would leave the map hold nothing of use.
    """
    rows, cols = shape.shape
    stencil = budget.zeros((rows, marks.shape[1]), np.bool_)
    stencil[:, :cols] = shape
    line = stencil.reshape(-1)
    yield line.size // 32
    changes = np.diff(line, prepend=np.False_, append=np.False_)
    if np.count_nonzero(changes) > 2 * MAX_RUNS:
        last_place = marks.size - line.size + marks.shape[1] - cols
        hits = yield from _by_transform(marks.reshape(-1), line, last_place, budget)
    else:
        hits = yield from _by_runs(marks, changes.nonzero()[0].reshape(-1, 2), budget)
    return hits.reshape(marks.shape)


@kernel
def _or_shifted(into: U64, source: U64, shift: int) -> None:
    """Bit i of `into` takes in bit i + `shift` of `source`. They may be one array."""
    words = source[shift >> 6 :]
    low = np.uint64(shift & 63)
    high = np.uint64(63) - low
    for word in range(len(words) - 1):
        into[word] |= words[word] >> low | words[word + 1] << high << np.uint64(1)


def _by_runs(marks: Mask, runs: NDArray[np.intp], budget: Budget) -> Work[Mask]:
    widened, hits = budget.zeros((2, marks.size // 64 + 2), np.uint64)
    packed = np.packbits(marks, bitorder="little")
    widened.view(np.uint8)[: len(packed)] = packed
    width = 1
    for length, first in sorted((end - first, first) for first, end in runs.tolist()):
        while width < length:
            gain = min(width, length - width)
            _or_shifted(widened, widened, gain)
            width += gain
        _or_shifted(hits, widened, first)
        yield len(hits) // 8
    flags = budget.zeros(marks.size, np.bool_)
    for part in slices(marks.size, 8 * SLICE):
        bits = hits.view(np.uint8)[part.start // 8 :]
        flags[part] = np.unpackbits(bits, count=len(flags[part]), bitorder="little").view(np.bool_)
        yield len(flags[part]) // 32
    return flags


def _by_transform(marks: Mask, stencil: Mask, last_place: int, budget: Budget) -> Work[Mask]:
    """Count the overlaps block by block. In doubles the counts are off by far less than 0.5."""
    block = min(_BLOCK, 1 << len(stencil).bit_length())
    flags = budget.zeros(len(marks), np.bool_)
    parts = list(slices(len(stencil), block))
    shapes, window = budget.zeros((2, len(parts), block + 1), np.complex128)
    for spectrum, part in zip(shapes, parts, strict=True):
        spectrum[:] = np.fft.rfft(stencil[part], 2 * block).conj()
        yield 2 * block
    filled = set()  # most blocks of targets are empty
    for index in range(last_place // block + len(parts)):
        newest = marks[index * block : (index + 2) * block]
        if newest.any():
            window[index % len(parts)] = np.fft.rfft(newest, 2 * block)
            filled.add(index)
        yield 2 * block
        if (oldest := index + 1 - len(parts)) >= 0:
            total = np.zeros(block + 1, np.complex128)
            for number in sorted(filled.intersection(range(oldest, index + 1))):
                total += shapes[number - oldest] * window[number % len(parts)]
                yield block // 4
            place = flags[oldest * block : (oldest + 1) * block]
            place[:] = np.fft.irfft(total)[: len(place)] > 0.5
    return flags
