"""The plot command, and the report that it keeps up to date."""

import json
import re
import shlex
from pathlib import Path

import pytest

from tests.cli_support import can_link, files_in, mlcli, write

DESCENT = "regress profit -m gradient-descent --no-plots -p max_iter"


def pictured(folder):
    return re.findall(r'<img [^>]*alt="([^"]+)"', (Path(folder) / "report.html").read_text("utf-8"))


@pytest.mark.parametrize(
    ("command", "figure"),
    [
        ("regress housing", "fit"),
        ("classify penguins", "regions"),
        ("cluster blobs", "clusters"),
        ("reduce wine", "embedding"),
    ],
)
def test_a_run_without_figures_can_be_drawn_later_as_svg(command, figure):
    folder = mlcli(f"{command} --no-plots").folder
    assert not (folder / "report.html").exists()
    run = "outputs/latest" if can_link() else folder
    assert mlcli(f"plot {run} --image-format svg").folder == folder
    assert "<svg" in (folder / f"{figure}.svg").read_text("utf-8")
    saved = json.loads((folder / "metrics.json").read_text())
    assert (saved["out"], f"{figure}.svg" in saved["files"]) == (str(folder), True)
    assert f"{figure}.svg" in pictured(folder)


def test_a_redrawn_figure_is_the_original_even_with_the_data_gone():
    data = write(
        "d.csv", "a,b,y\n" + "".join(f"{i % 7},{i % 5},{'xy'[i % 2]}\n" for i in range(40))
    )
    folder = mlcli("classify d.csv --plot regions --dpi 40").folder
    data.unlink()
    mlcli(f"plot {folder} --dpi 40 -o again")
    assert Path("again/regions.png").read_bytes() == (folder / "regions.png").read_bytes()


def test_the_report_gathers_the_newest_figures_and_repeats_the_run():
    folder = mlcli("classify iris --plot confusion --plot regions --dpi 40").folder
    mlcli(f"plot {folder} --plot regions --plane petal_length,petal_width --image-format svg")
    mlcli(f"plot {folder} --plot roc --image-format pdf")
    mlcli(f"plot {folder} --plot pairs --dpi 30")
    assert (folder / "roc.pdf").read_bytes().startswith(b"%PDF")
    assert pictured(folder) == ["confusion.png", "regions.svg", "pairs.png"]
    page = (folder / "report.html").read_text("utf-8")
    assert page.count('<figure class="wide">') == 1
    assert re.findall(r'(?:src|href)="(?!data:)([^"]*)"', page) == ["roc.pdf"]
    command = shlex.split(re.search(r"<pre>mlcli (.*)</pre>", page)[1])
    assert mlcli([*command, "--no-plots"]).folder == folder


def test_cost_curves_of_several_runs_are_overlaid():
    for steps in (5, 9):
        mlcli(f"{DESCENT}={steps} -o steps{steps}")
    document = mlcli("plot steps5 steps9 --image-format svg --format json").json
    assert (document["out"], document["files"]) == (str(Path("outputs/overlay")), ["cost.svg"])
    drawing = Path("outputs/overlay/cost.svg").read_text("utf-8")
    assert "steps5" in drawing
    assert "steps9" in drawing


def test_data_and_functions_are_pictured():
    files = mlcli("plot housing --dpi 30 --format json").json["files"]
    assert {"pairs.png", "histograms.png", "correlations.png"} < set(files)
    assert (mlcli("plot activations -p gain=2 --dpi 30").folder / "function.png").is_file()


def test_what_cannot_be_drawn_changes_nothing():
    mlcli("regress housing -m tree --no-plots -o tree")
    write("tree/fit.png", "mine")
    before = files_in(".")
    for flags, cause in {
        "--plot fit": "fit.png",
        "--plot regions": "classify",
        "--plot cost": "No cost figure",
        "--plane area": "two different",
        "-t area": "new fit",
        "tree": "no cost curve",
    }.items():
        assert cause in mlcli(f"plot tree {flags} --dpi 30 -j 1", code=2).err
    assert files_in(".") == before
