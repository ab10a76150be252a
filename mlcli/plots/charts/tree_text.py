"""What each node of a tree says, in the drawing and in the Graphviz file."""

from collections.abc import Iterator
from itertools import pairwise

from mlcli.algorithms.findings import Tree, TreeNode
from mlcli.core.errors import count
from mlcli.core.text import date_label, printable
from mlcli.pipeline.preparation import Preparation
from mlcli.pipeline.steps.calendar import Calendar
from mlcli.plots.charts.tree_layout import nodes
from mlcli.plots.drawing.style import BLUE, color, tint
from mlcli.plots.words import number
from mlcli.result.result import Result

MOST_COUNTS = 5  # classes; beyond them, the drawing names only a node's largest
IMPURITIES = {"gini": "Gini", "entropy": "entropy", "squared_error": "variance"}


class Wording:
    def __init__(self, result: Result, tree: Tree, preparation: Preparation) -> None:
        assert result.schema
        self.classes = list(result.schema.classes)
        self.impurity = IMPURITIES[tree.criterion]
        self.indicators = {
            f"{feature.name}={level}": (feature.name, level)
            for feature in result.schema.features
            for level in feature.levels or ()
        }
        # For each column of days, the date that it comes from and the day from which it counts.
        self.dates = {each.name: (each.name, 0.0) for each in result.schema.features if each.date}
        for step, (old, new) in zip(preparation.steps, pairwise(preparation.names), strict=True):
            if isinstance(step, Calendar):
                self.dates |= {new[at]: (old[at], first) for at, first in step.origins}
        every = list(nodes(tree.root))
        cuts = {node.threshold for node in every if node.threshold is not None}
        # Enough digits to tell the cuts apart, even when they are all near 1e9.
        self.digits = next(
            digits
            for digits in range(5, 18)
            if len({f"{at:.{digits}g}" for at in cuts}) == len(cuts)
        )
        values = [node.value or 0.0 for node in every]
        self.lowest, self.span = min(values), max(values) - min(values)

    def question(self, node: TreeNode) -> tuple[str, str]:
        """The feature, and the test that sends a row to the left."""
        assert node.feature is not None and node.threshold is not None
        if node.feature in self.indicators:
            feature, level = self.indicators[node.feature]
            return feature, f"≠ {level}"
        if node.feature in self.dates:
            feature, first = self.dates[node.feature]
            return feature, f"≤ {date_label(first + node.threshold)}"
        digits = max(self.digits, min(len(f"{abs(node.threshold):.0f}") + 1, 15))
        return node.feature, f"≤ {node.threshold:.{digits}g}"

    def answer(self, node: TreeNode) -> str:
        return str(node.label) if node.label is not None else number(node.value or 0.0)

    def purity(self, node: TreeNode) -> str:
        return f"{self.impurity} {number(node.impurity or 0, 4)}"

    def contents(self, node: TreeNode, brief: bool = False) -> str:
        if node.counts is None:
            return f"mean {number(node.value or 0.0)}" if node.children else ""
        counts = node.counts
        if brief and len(counts) > MOST_COUNTS:
            return f"{counts[self.classes.index(str(node.label))]:,} of class {node.label}"
        return f"[{', '.join(map(str, counts))}]"

    def fill(self, node: TreeNode) -> str:
        """The class's colour, stronger when the node is purer; or stronger for a higher mean."""
        if node.label is None or node.counts is None:
            return tint(BLUE, 0.05 + 0.5 * ((node.value or 0.0) - self.lowest) / (self.span or 1))
        counts = sorted(node.weighted_counts or node.counts)
        lead = (counts[-1] - counts[-2]) / sum(counts)
        return tint(color(self.classes.index(node.label)), 0.05 + 0.45 * lead)


def dot_source(root: TreeNode, wording: Wording, title: str) -> str:
    def statements(node: TreeNode, name: int) -> Iterator[str]:
        heading = " ".join(wording.question(node)) if node.children else wording.answer(node)
        lines = [heading, wording.purity(node), count(node.rows, "row"), wording.contents(node)]
        lines += ["(more below)"] if node.more else []
        yield f'n{name} [label={_quoted(*lines)}, fillcolor="{wording.fill(node)}"];'
        for side, child in enumerate(node.children):
            yield f'n{name} -> n{2 * name + side} [label=" {("yes", "no")[side]}"];'
            yield from statements(child, 2 * name + side)

    legend = f"Counts: {', '.join(wording.classes)}" if wording.classes else ""
    body = [
        f'graph [label={_quoted(title, legend)}, labelloc=t, ordering=out, fontname="Helvetica"];',
        'node [shape=box, style="filled,rounded", fontname="Helvetica"];',
        'edge [fontname="Helvetica"];',
        *statements(root, 1),
    ]
    return "digraph tree {\n" + "".join(f"  {statement}\n" for statement in body) + "}\n"


def _quoted(*lines: str) -> str:
    """Graphviz reads backslashes and HTML entities even inside quotes."""
    escapes = str.maketrans({"\\": "\\\\", '"': '\\"', "&": "&amp;"})
    return '"' + "\\n".join(printable(line).translate(escapes) for line in lines if line) + '"'
