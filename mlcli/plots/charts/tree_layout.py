"""Where the boxes of a tree go: each parent midway over its children, and subtrees packed close.

This is the method of Reingold and Tilford, Tidier drawings of trees (1981), for boxes of any width.
"""

from collections.abc import Callable, Iterator
from dataclasses import dataclass

from msgspec import structs

from mlcli.algorithms.findings import TreeNode

Outline = list[tuple[float, float]]  # a subtree's left and right edge at each level


@dataclass
class Box:
    node: TreeNode
    level: int
    width: float
    x: float = 0.0  # of its middle
    children: tuple[Box, ...] = ()

    def walk(self) -> Iterator[Box]:
        yield self
        for child in self.children:
            yield from child.walk()


def nodes(root: TreeNode) -> Iterator[TreeNode]:
    yield root
    for child in root.children:
        yield from nodes(child)


def cut(node: TreeNode, depth: int) -> TreeNode:
    """The top `depth` questions of a tree. `more` marks a branch that lost its children."""
    if not node.children:
        return node
    if depth == 0:
        return structs.replace(node, children=[], more=True)
    return structs.replace(node, children=[cut(child, depth - 1) for child in node.children])


def lay_out(root: TreeNode, width: Callable[[TreeNode], float], gap: float) -> list[Box]:
    """Every box, parents first, with the leftmost edge at 0."""

    def place(node: TreeNode, level: int) -> tuple[Box, Outline]:
        box = Box(node, level, width(node))
        outline = [(-box.width / 2, box.width / 2)]
        if not node.children:
            return box, outline
        (left, lefts), (right, rights) = (place(child, level + 1) for child in node.children)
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
