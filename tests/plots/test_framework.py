import io
import itertools
import os
import subprocess
import sys

import numpy as np
import pytest
from matplotlib.text import Text
from PIL import Image

from mlcli.config.settings import Text as Setting
from mlcli.core.errors import UserError
from mlcli.core.notes import texts
from mlcli.plots import backend
from mlcli.plots.catalogue import check_kinds
from mlcli.plots.drawing import style
from mlcli.plots.drawing.canvas import Axis
from mlcli.plots.drawing.lettering import font, shorten, text_width, wrap
from mlcli.plots.drawing.pen import Writing, all_text
from mlcli.plots.drawing.ticks import choose_ticks, write_numbers
from mlcli.plots.render import MISSING_LETTERS, draw, plan_figures
from tests.plots.sheets import PETALS, run, sheet_of, table

AWKWARD = ["$a_$", "_x", "cost_$ vs tax_$", "[/x]", "<b>", "北京", "a very long label " * 6 + "!"]


@pytest.fixture(autouse=True)
def started():
    with backend.house_style():
        yield


def kinds(result):
    return [job.kind for job in plan_figures(result, None)[0]]


def python(code, **options):
    command = [sys.executable, "-c", code]
    return subprocess.run(command, capture_output=True, text=True, check=True, **options).stdout


def text_boxes(figure):
    """Where matplotlib's own Text would put each line that is not slanted."""
    (writing,) = (artist for artist in figure.artists if isinstance(artist, Writing))
    for line in writing.lines:
        text = Text(*line.start, line.text, fontproperties=font(line.size, line.bold))
        text.set(figure=figure, transform=figure.dpi_scale_trans)
        text.set(rotation=line.angle, rotation_mode="anchor")
        yield line, text.get_window_extent().padded(-1)


def test_check_kinds_names_the_line_and_the_nearest_kind():
    check_kinds(["regions", "pairs"], "classify")
    with pytest.raises(UserError, match=r"a.yaml line 3: unknown figure 'regoins'.*'regions'"):
        check_kinds([Setting("regoins", "a.yaml line 3")], "classify")
    with pytest.raises(UserError, match="is for classify, not regress"):
        check_kinds(["regions"], "regress")


def test_planning_does_not_load_matplotlib():
    code = "import sys, mlcli.plots.render; print({'matplotlib'} & set(sys.modules))"
    assert python(code) == "set()\n"


def test_the_users_matplotlib_settings_are_ignored(tmp_path):
    (tmp_path / "matplotlibrc").write_text("figure.facecolor: red\n")
    code = (
        "from mlcli.core.process import take_over; take_over()\n"
        "from mlcli.plots.render import backend, preload; preload(); import sys, matplotlib\n"
        "with backend.house_style(): "
        "print(matplotlib.rcParams['figure.facecolor'], 'matplotlib.pyplot' in sys.modules)"
    )
    settings = {"MPLBACKEND": "no-such-backend", "MATPLOTLIBRC": str(tmp_path)}
    assert python(code, env=os.environ | settings) == "white False\n"


@pytest.mark.parametrize(
    ("task", "lines", "expected"),
    [
        ("classify", [PETALS], ["regions", "confusion", "cost"]),
        ("classify", [PETALS, "models: [tree]"], ["regions", "confusion", "tree"]),
        ("classify", [PETALS, "models: [tree, knn]"], ["scores", "regions", "confusion", "roc"]),
        ("classify", [PETALS, "models: [mlp, knn]"], ["scores", "regions", "confusion", "roc"]),
        ("regress", ["data: {source: housing}"], ["fit", "residuals"]),
        ("cluster", [PETALS], ["clusters", "elbow", "silhouette"]),
        ("reduce", ["data: {source: wine}"], ["embedding", "variance"]),
        ("plot", ["data: {source: iris}"], ["pairs", "histograms", "correlations"]),
        ("prepare", ["data: {source: iris}"], []),
    ],
)
def test_default_figures_suit_the_run(task, lines, expected):
    assert kinds(run(task, *lines)) == expected


def test_a_diverged_model_gets_its_curve_and_a_note_for_the_rest():
    model = "models: [{name: gradient-descent, params: {learning_rate: 50}}]"
    result = run("regress", "data: {source: housing}", model)
    assert kinds(result) == ["cost"]
    jobs, (note,) = plan_figures(result, ["fit"])
    assert jobs == [] and note.text.startswith("No fit figure: gradient-descent diverged")


def test_a_sheet_keeps_the_best_twelve_models_and_says_so():
    sweep = f"models: [{{name: knn, sweep: {{n_neighbors: {[90, 80, *range(1, 13)]}}}}}]"
    sheet = sheet_of(run("regress", "data: {source: profit}", "cv: {folds: 0}", sweep), "fit")
    assert [panel.title for panel in sheet.panels] == [f"knn n_neighbors={k}" for k in range(1, 13)]
    assert "The best 12 of 14 models are drawn." in sheet.footnotes


@pytest.mark.parametrize(
    ("form", "start"), [("png", b"\x89PNG"), ("svg", b"<?xml"), ("pdf", b"%PDF")]
)
def test_files_repeat_byte_for_byte(form, start):
    (job,), _ = plan_figures(run("classify", PETALS), ["regions"])
    first, second = draw(job, form), draw(job, form)
    assert first == second and texts(first.notes) == []
    assert first.files[f"regions.{form}"].startswith(start)


def test_dpi_scales_the_image_within_a_limit():
    (job,), _ = plan_figures(run("classify", PETALS), ["scatter"])
    small, large = (Image.open(io.BytesIO(*draw(job, dpi=n).files.values())) for n in (40, 80))
    assert large.size == pytest.approx(2 * np.array(small.size), abs=2)
    with pytest.raises(UserError, match="Lower --dpi"):
        draw(job, dpi=100_000)


@pytest.mark.filterwarnings("ignore:Glyph")
@pytest.mark.parametrize("classes", [12, 40])
@pytest.mark.parametrize("kind", ["regions", "pairs", "histograms", "correlations"])
def test_no_text_is_clipped_or_overlaps(tmp_path, kind, classes):
    labels = AWKWARD + [f"class {number}" for number in range(classes - len(AWKWARD))]
    places = np.random.default_rng(0).normal(size=(3 * classes, 2)) * [1e7, 1e-7]
    rows = [[*place, label] for place, label in zip(places, labels * 3, strict=True)]
    data = table(tmp_path, ["$5 to $10 " * 12, "_" + "x" * 90, "$_$"], rows)
    figure = sheet_of(run("classify", data, "cv: {folds: 0}"), kind).figure
    boxes = list(text_boxes(figure))
    for line, box in boxes:
        assert figure.bbox.contains(*box.min) and figure.bbox.contains(*box.max), line
    upright = [(line, box) for line, box in boxes if line.angle % 90 == 0]
    for (line, box), (other, other_box) in itertools.combinations(upright, 2):
        assert not box.overlaps(other_box), (line, other)
    assert not any(box.overlaps(ax.bbox) for _, box in upright for ax in figure.axes)
    assert kind == "correlations" or set(AWKWARD[:-1]) <= set(all_text(figure))


@pytest.mark.filterwarnings("error")
def test_missing_letters_become_one_note_each_time(tmp_path):
    rows = [[1.5, 2, "\U00010450"], [2.5, 1, "b\x1b"]] * 3  # Shavian, which no listed font has
    result = run("plot", table(tmp_path, ["x", "y", "kind"], rows, "target: kind"))
    (job,), _ = plan_figures(result, ["scatter"])
    assert draw(job).notes == draw(job, "svg").notes == [MISSING_LETTERS]
    assert "b\\x1b" in all_text(sheet_of(result, "scatter").figure)


def test_classes_differ_in_colour_for_twelve_and_in_some_way_for_a_hundred():
    assert len({style.color(number) for number in range(12)}) == 12
    assert len({(style.color(number), style.marker(number)) for number in range(100)}) == 100


@pytest.mark.parametrize(
    ("values", "log", "expected"),
    [
        ([-0.5, -1e-17, 0.5], False, ["−0.5", "0.0", "0.5"]),
        ([1e9, 1e9 + 1], False, ["1,000,000,000", "1,000,000,001"]),
        ([2007, 2008], False, ["2007", "2008"]),
        ([0, 1.5e-9], False, ["0", "1.5e−09"]),
        ([0.01, 1, 100], True, ["0.01", "1", "100"]),
        ([1e-6, 1e20], True, ["10⁻⁶", "10²⁰"]),
    ],
)
def test_tick_numbers_are_written_in_full(values, log, expected):
    assert write_numbers(values, log) == expected


def test_any_range_gets_distinct_ticks_at_their_true_places():
    random = np.random.default_rng(0)
    for _ in range(200):
        span = 10 ** random.uniform(-9, 9)
        low = span * random.uniform(-30, 30)
        ticks = choose_ticks(Axis(), (low, low + span), False, 3.0, across=False)
        values = [float(label.replace(",", "").replace("−", "-")) for label in ticks.labels]
        assert len(set(values)) == len(values) >= 2
        np.testing.assert_allclose(ticks.places, (np.array(values) - low) / span * 3, atol=1e-6)


def test_long_text_is_wrapped_or_loses_its_middle():
    assert wrap("flipper_length_mm", text_width("flipper_length_m")) == ["flipper_length_", "mm"]
    assert wrap("one two three", text_width("one two t")) == ["one two", "three"]
    assert wrap("one\xa0two\xa0three", text_width("one two t")) == ["one\xa0two", "three"]
    short = shorten("start " + "x" * 200 + " end", 1.5)
    assert short.startswith("start") and short.endswith("end") and text_width(short) <= 1.5


@pytest.mark.parametrize(
    ("first", "last", "expected"),
    [
        ("1967-07-01", "2015-04-01", ["1970", "1980", "1990", "2000", "2010"]),
        ("2020-11-20", "2021-03-10", ["2020-12", "2021-01", "2021-02", "2021-03"]),
        ("1969-12-29T12", "1970-01-01T06", ["1969-12-30", "1969-12-31", "1970-01-01"]),
    ],
)
def test_dates_get_round_dates_at_their_places(first, last, expected):
    low, high, *days = (np.datetime64(at, "h").astype(int) / 24 for at in (first, last, *expected))
    ticks = choose_ticks(Axis(date=True), (low, high), False, 3.6, True)
    assert ticks.labels == expected
    np.testing.assert_allclose(ticks.places, 3.6 * (np.array(days) - low) / (high - low))
