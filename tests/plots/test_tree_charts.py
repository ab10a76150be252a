import random
from itertools import pairwise

import numpy as np
import pytest

from mlcli.algorithms.findings import TreeNode
from mlcli.plots.charts.tree_layout import lay_out
from tests.plots.charted import NO_FOLDS, extents, footnotes, labels
from tests.plots.sheets import PETALS, SPLIT, points, run, sheet_of, table


def texts(sheet):
    return [text for *_, text in labels(sheet.panels[0])]


def tree_of(data, task="classify"):
    return sheet_of(run(task, data, NO_FOLDS, "models: [{name: tree}]"), "tree")


@pytest.mark.parametrize("seed", range(10))
def test_boxes_never_overlap_and_parents_are_centred(seed):
    chance = random.Random(seed)

    def grow(depth):
        branches = depth < 2 or (depth < 7 and chance.random() < 0.6)
        return TreeNode(
            1, chance.uniform(0.2, 3), children=[grow(depth + 1) for _ in range(2 * branches)]
        )

    boxes = lay_out(grow(0), lambda node: node.impurity, 0.1)
    assert min(box.x - box.width / 2 for box in boxes) == pytest.approx(0, abs=1e-9)
    for level in range(8):
        for left, right in pairwise(box for box in boxes if box.level == level):
            assert right.x - left.x >= (left.width + right.width) / 2 + 0.1 - 1e-9
    for box in (box for box in boxes if box.children):
        assert box.x == pytest.approx(np.mean([child.x for child in box.children]))


def test_the_drawing_and_the_dot_file_give_rule_impurity_and_counts():
    result = run("classify", PETALS, SPLIT, "models: [{name: tree, params: {max_depth: 2}}]")
    sheet = sheet_of(result, "tree")
    assert "petal_length ≤ 4.95|Gini 0.4951|[0, 32, 39]|versicolor|Gini 0.1609" in "|".join(
        texts(sheet)
    )
    dot = sheet.attachments[".dot"].decode()
    assert r'n3 [label="petal_length ≤ 4.95\nGini 0.4951\n71 rows\n[0, 32, 39]"' in dot
    assert r'n6 [label="versicolor\nGini 0.1609\n34 rows\n[0, 31, 3]"' in dot
    assert 'n3 -> n6 [label=" yes"]' in dot
    assert "Cut" not in footnotes(sheet)


def test_a_deep_tree_is_cut_and_says_so():
    sheet = tree_of("data: housing", "regress")
    drawn = len(extents(sheet.panels[0]))
    assert drawn <= 31 < sheet.attachments[".dot"].count(b"fillcolor")
    assert "Cut at depth 4" in footnotes(sheet)


def test_users_text_is_escaped_in_the_dot_file(tmp_path):
    rows = [(1, '"]; x'), (1, '"]; x'), (2, "北京&lt;"), (2, "北京&lt;")]
    sheet = tree_of(table(tmp_path, [r"$a_$\N", "y"], rows))
    dot = sheet.attachments[".dot"].decode()
    for label in (r"$a_$\\N ≤ 1.5", r"\"]; x", "北京&amp;lt;"):
        assert f'[label="{label}\\n' in dot
    assert r"$a_$\N ≤ 1.5" in texts(sheet)


def test_a_cut_on_a_category_reads_as_words(tmp_path):
    rows = [(colour, "yes" if colour == "red" else "no") for colour in ("red", "blue", "green") * 4]
    assert texts(tree_of(table(tmp_path, ["colour", "y"], rows)))[2:6:3] == ["colour ≠ red", "no"]


def test_close_cuts_keep_the_digits_that_tell_them_apart(tmp_path):
    rows = [(1e9 + x, label) for x, label in [(0.1, "a"), (0.3, "b"), (0.5, "a")] * 2]
    assert {"x ≤ 1000000000.2", "x ≤ 1000000000.4"} < set(
        texts(tree_of(table(tmp_path, ["x", "y"], rows)))
    )


def test_importances_are_sorted_and_the_rest_are_counted():
    result = run("classify", "data: cancer", NO_FOLDS, "models: [{name: tree}]")
    sheet, shares = sheet_of(result, "importances"), result.models[0].fitted["importances"]
    lengths = extents(sheet.panels[0])[:, 2].tolist()
    assert lengths == sorted(shares.values(), reverse=True)[:20]
    assert lengths == [shares[name] for name in sheet.panels[0].y.names]
    assert sheet.subtitle.startswith("The top 20 of 30 features")


def test_out_of_bag_error_is_drawn_beside_the_sweeps_test_error():
    result = run("classify", PETALS, SPLIT, "models: [{name: forest, sweep: {n_estimators: 1..6}}]")
    (panel,) = sheet_of(result, "oob").panels
    sized = list(enumerate(result.models, start=1))
    np.testing.assert_allclose(
        points(panel, "out of bag"), [(size, model.fitted["oob_error"]) for size, model in sized]
    )
    np.testing.assert_allclose(
        points(panel, "test"),
        [(size, model.metrics["test"]["errors"] / 45) for size, model in sized],
        atol=1e-12,
    )


def test_a_cut_on_a_date_is_written_as_a_date(tmp_path):
    rows = [[f"2021-03-{day:02}", int(day > 15)] for day in range(2, 30, 2)]
    data = table(tmp_path, ["day", "y"], rows, "target: y, features: [day]")
    (panel,) = sheet_of(run("classify", data, "cv: {folds: 0}", "models: [tree]"), "tree").panels
    assert "day ≤ 2021-03-15" in [text for *_, text in labels(panel)]
