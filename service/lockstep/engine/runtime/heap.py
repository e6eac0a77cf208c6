"""A binary min-heap of numbered items."""

from typing import NamedTuple

import numpy as np

from lockstep.engine.runtime.budget import Budget, Work
from lockstep.engine.runtime.kernels import inline
from lockstep.engine.runtime.kernels.arrays import I32, I64, Counter, counter


class Heap(NamedTuple):
    keys: I64
    items: I32
    size: Counter


def new_heap(capacity: int, budget: Budget) -> Heap:
    return Heap(budget.zeros(capacity, np.int64), budget.zeros(capacity, np.int32), counter())


def doubled(heap: Heap, budget: Budget) -> Work[Heap]:
    keys = yield from budget.grown(heap.keys, 2 * len(heap.keys))
    items = yield from budget.grown(heap.items, len(keys))
    return Heap(keys, items, heap.size)


@inline
def push(heap: Heap, key: int, item: int) -> None:
    """Among equal keys, the newest tends to come out first."""
    hole = heap.size[0]
    heap.size[0] += 1
    while hole > 0 and heap.keys[(hole - 1) >> 1] >= key:
        parent = (hole - 1) >> 1
        heap.keys[hole] = heap.keys[parent]
        heap.items[hole] = heap.items[parent]
        hole = parent
    heap.keys[hole] = key
    heap.items[hole] = item


@inline
def pop(heap: Heap) -> tuple[int, int]:
    """Remove the least key, and return it with its item."""
    least = heap.keys[0], heap.items[0]
    heap.size[0] -= 1
    size = heap.size[0]
    key = heap.keys[size]
    item = heap.items[size]
    hole = 0
    child = 1
    while child < size:
        child += 1 if heap.keys[child + 1] < heap.keys[child] else 0
        if heap.keys[child] >= key:
            break
        heap.keys[hole] = heap.keys[child]
        heap.items[hole] = heap.items[child]
        hole = child
        child = 2 * child + 1
    heap.keys[hole] = key
    heap.items[hole] = item
    return least
