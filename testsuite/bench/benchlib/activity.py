"""Models where a program spends its time: hot spots and call stacks."""

from collections.abc import Iterator
from itertools import accumulate
from random import Random
from typing import Generic, TypeVar

from .images import Image

Place = tuple[Image, int]  # an address in an image
Function = tuple[Image, int, int]  # its start and size
Stack = tuple[Place, tuple[Place, ...]]  # the leaf, and its callers, innermost first
Node = tuple[Function, tuple[Place, ...]]
Item = TypeVar("Item")

INSTRUCTION_SIZE = 4
PROGRAM_SHARE = 0.6  # of the samples; the libraries get the rest
MAX_STACK_DEPTH = 64


class Zipf(Generic[Item]):
    """Draws items, the n-th with a weight of 1 / n**exponent."""

    def __init__(self, rng: Random, items: list[Item], exponent: float = 1.0):
        self._rng = rng
        self._items = items
        self._bounds = list(accumulate(rank ** -exponent for rank in range(1, len(items) + 1)))

    def draw(self, count: int) -> list[Item]:
        return self._rng.choices(self._items, cum_weights=self._bounds, k=count)


class Program:
    """An executable and its libraries, each with hot functions scattered through it."""

    def __init__(self, rng: Random, executable: Image, libraries: list[Image], exponent: float = 1.0):
        self.executable = executable
        self.images = [executable, *libraries]
        self._rng = rng
        self._libraries = Zipf(rng, libraries, 1.5)
        self._functions = {image: Zipf(rng, rng.sample(image.functions, len(image.functions)), exponent)
                           for image in self.images}

    def functions(self, count: int) -> Iterator[Function]:
        for library in self._libraries.draw(count):
            image = self.executable if self._rng.random() < PROGRAM_SHARE else library
            yield image, *self._functions[image].draw(1)[0]

    def place_in(self, function: Function) -> Place:
        """A place in `function`; a few of its instructions get most of the samples."""
        image, start, size = function
        instruction = int(size // INSTRUCTION_SIZE * self._rng.random() ** 2)
        return image, start + INSTRUCTION_SIZE * instruction

    def places(self, count: int) -> Iterator[Place]:
        return map(self.place_in, self.functions(count))

    def stacks(self, paths: int, count: int) -> Iterator[Stack]:
        """`count` draws from a tree of `paths` nodes."""
        for function, callers in Zipf(self._rng, self._call_tree(paths), 0.9).draw(count):
            yield self.place_in(function), callers

    def _call_tree(self, size: int) -> list[Node]:
        """Nodes in random order. The tree grows by short chains of calls."""
        callees = self.functions(size)
        nodes: list[Node] = [(next(callees), ())]
        for callee in callees:
            function, callers = nodes[-1]
            starts_chain = self._rng.random() < 0.4
            if starts_chain:
                function, callers = self._rng.choice(nodes)
            if len(callers) + 1 == MAX_STACK_DEPTH:
                function, callers = nodes[0]
            nodes.append((callee, (self.place_in(function), *callers)))
        self._rng.shuffle(nodes)
        return nodes
