"""A decision tree as a flow chart, drawn to a scale of inches so that every box holds its text."""

import numpy as np

from mlcli.algorithms.findings import TreeNode
from mlcli.core.errors import count
from mlcli.plots.charts.parts import boxes, trace
from mlcli.plots.charts.tree_layout import Box, cut, lay_out, nodes
from mlcli.plots.charts.tree_text import MOST_COUNTS, Wording, dot_source
from mlcli.plots.drawing.canvas import Panel
from mlcli.plots.drawing.lettering import shorten, text_width
from mlcli.plots.drawing.pen import TYPE_SIZE, Labels
from mlcli.plots.drawing.style import INK, MUTED, RULE, Key, color, tint
from mlcli.result.result import ModelResult, Result

LINE, PADDING, GAP, DROP = 0.15, 0.06, 0.1, 0.32  # inches
LONGEST_NAME, WIDEST_PAGE, NARROWEST_PAGE = 1.7, 13.0, 4.6
MOST_BOXES = 31


def tree(panel: Panel, result: Result, model: ModelResult) -> None:
    found = model.findings.tree
    assert result.data and found and model.pipeline
    wording, whole = Wording(result, found, model.pipeline.preparation), found.root
    laid = _largest_that_fits(whole, wording)
    levels, depth = max(box.level for box in laid), found.depth
    height = LINE * max(len(_lines(box.node, wording)) for box in laid) + 2 * PADDING
    _draw_links(panel, laid, height)
    _draw_boxes(panel, laid, wording, height)

    width = max(box.x + box.width / 2 for box in laid)
    margin = max((NARROWEST_PAGE - width) / 2, 0.03)
    bottom = levels * (height + DROP) + height + (0.2 if levels < depth else 0.03)
    panel.ax.set(xlim=(-margin, width + margin), ylim=(bottom, -0.03))
    panel.size, panel.frame = (width + 2 * margin, bottom + 0.03), "none"
    panel.title = "Decision tree"
    leaves = count(found.leaves, "leaf", "leaves")
    panel.subtitle = f"Depth {depth}, {leaves}. A row goes left if the answer is yes."
    _explain(panel, wording, str(result.data.target))
    if levels < depth:
        kept = "is whole" if not any(node.more for node in nodes(whole)) else "goes deeper"
        panel.footnote(f"Cut at depth {levels}: dots mark what goes on. The .dot file {kept}.")
    source = dot_source(whole, wording, f"{model.label}: {result.data.target}")
    panel.sheet.attachments[".dot"] = source.encode()


def _lines(node: TreeNode, wording: Wording) -> list[str]:
    """The first is the question, or a leaf's answer."""

    def fitted(text: str, bold: bool = False) -> str:
        return shorten(text, LONGEST_NAME, TYPE_SIZE, bold)

    parts = wording.question(node) if node.children else (wording.answer(node),)
    contents, rows = wording.contents(node, brief=True), count(node.rows, "row")
    whole_counts = contents.startswith("[")  # they add up to the rows, and must not be shortened
    rest = [wording.purity(node), contents] if whole_counts else [wording.purity(node), rows]
    rest += [fitted(contents)] if contents and not whole_counts else []
    return [" ".join(fitted(part, bold=True) for part in parts), *rest]


def _largest_that_fits(whole: TreeNode, wording: Wording) -> list[Box]:
    def width(node: TreeNode) -> float:
        heading, *rest = _lines(node, wording)
        widths = [text_width(heading, TYPE_SIZE, True), *(text_width(x, TYPE_SIZE) for x in rest)]
        return max(widths) + 2 * PADDING

    depth, laid = 1, lay_out(cut(whole, 1), width, GAP)
    while len(laid) < len(list(nodes(top := cut(whole, depth + 1)))) <= MOST_BOXES:
        deeper = lay_out(top, width, GAP)
        if max(box.x + box.width / 2 for box in deeper) > WIDEST_PAGE:
            break
        depth, laid = depth + 1, deeper
    return laid


def _draw_links(panel: Panel, laid: list[Box], height: float) -> None:
    links, stubs, gap = [], [], (np.nan, np.nan)
    for box in laid:
        under = box.level * (height + DROP) + height
        for child in box.children:
            bend = under + DROP / 2
            links += [(box.x, under), (box.x, bend), (child.x, bend), (child.x, under + DROP), gap]
        if box.node.more:
            stubs += [(box.x, under + 0.04), (box.x, under + 0.2), gap]
    for points, style, width in ((links, "-", 1.0), (stubs, ":", 1.8)):
        if points:
            trace(panel.ax, points, Key("", RULE, line=style), linewidth=width, zorder=0)
    if laid[0].children:
        (left, right), labels = laid[0].children, Labels(panel)
        labels.write(left.x - 0.05, height + 0.65 * DROP, "yes", MUTED, "right")
        labels.write(right.x + 0.05, height + 0.65 * DROP, "no", MUTED, "left")


def _draw_boxes(panel: Panel, laid: list[Box], wording: Wording, height: float) -> None:
    x, half, top = np.array([(box.x, box.width / 2, box.level * (height + DROP)) for box in laid]).T
    fills = [wording.fill(box.node) for box in laid]
    edges = [RULE if box.children or box.node.more else INK for box in laid]
    look = {"facecolors": fills, "edgecolors": edges, "linewidths": 0.8}
    boxes(panel.ax, x - half, x + half, top, top + height, **look)
    labels = Labels(panel)
    for box, y in zip(laid, top, strict=True):
        lines = _lines(box.node, wording)
        y += (height - LINE * len(lines)) / 2
        for row, text in enumerate(lines):
            labels.write(box.x, y + (row + 0.5) * LINE, text, bold=row == 0)


def _explain(panel: Panel, wording: Wording, target: str) -> None:
    if not wording.classes:
        panel.footnote(f"A leaf predicts its rows' mean {target}; darker is higher.")
        return
    keys = (Key(label, tint(color(at), 0.5)) for at, label in enumerate(wording.classes))
    panel.legend(keys, target)
    if len(wording.classes) <= MOST_COUNTS:
        panel.footnote("Brackets count the training rows of each class, in the legend's order.")
