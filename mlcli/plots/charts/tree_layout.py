"""Where the boxes of a tree go: each parent midway over its children, and subtrees packed close.

This is the method of Reingold and Tilford, Tidier drawings of trees (1981), for boxes of any width.
"""

from collections.abc import Callable, Iterator
from dataclasses import dataclass
from typing import Any

Node = dict[str, Any]  # as a tree's `details()` gives it
Outline = list[tuple[float, float]]  # a subtree's left and right edge at each level


@dataclass
class Box:
    node: Node
    level: int
    width: float
    x: float = 0.0  # of its middle
    children: tuple["Box", ...] = ()

    def walk(self) -> Iterator["Box"]:
        yield self
        for child in self.children:
            yield from child.walk()


def children(node: Node) -> list[Node]:
    return [node["left"], node["right"]] if "left" in node else []


def nodes(root: Node) -> Iterator[Node]:
    yield root
    for child in children(root):
        yield from nodes(child)


def cut(node: Node, depth: int) -> Node:
    """The top `depth` questions of a tree. `more` marks a branch that lost its children."""
    if not children(node):
        return node
    if depth == 0:
        dropped = ("left", "right", "feature", "threshold")
        return {key: value for key, value in node.items() if key not in dropped} | {"more": True}
    return node | {side: cut(node[side], depth - 1) for side in ("left", "right")}


def lay_out(root: Node, width: Callable[[Node], float], gap: float) -> list[Box]:
    """Every box, parents first, with the leftmost edge at 0."""

    def place(node: Node, level: int) -> tuple[Box, Outline]:
        box = Box(node, level, width(node))
        outline = [(-box.width / 2, box.width / 2)]
        if not children(node):
            return box, outline
        (left, lefts), (right, rights) = (place(child, level + 1) for child in children(node))
        reach = (gap + max(a[1] - b[0] for a, b in zip(lefts, rights, strict=False))) / 2
        _shift(left, -reach)
        _shift(right, reach)
        box.children = left, right
        for below in range(max(len(lefts), len(rights))):
            edges = [x - reach for pair in lefts[below : below + 1] for x in pair]
            edges += [x + reach for pair in rights[below : below + 1] for x in pair]
            outline.append((min(edges), max(edges)))
        return box, outline

    top, outline = place(root, 0)
    _shift(top, -min(left for left, _ in outline))
    return list(top.walk())


def _shift(top: Box, distance: float) -> None:
    for box in top.walk():
        box.x += distance
