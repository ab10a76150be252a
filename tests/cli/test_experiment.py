"""The commands that run one experiment."""

import json
import os
from pathlib import Path

import pytest

from tests.cli_support import REPOSITORY, files_in, mlcli, mlcli_process, records, write

PENGUINS = (REPOSITORY / "datasets/penguins.csv").read_text()
VARIANTS = """
task: classify
data: iris
models: [tree]
variants: {a/b: {seed: 1}, a-b: {seed: 2}}
"""


def stems(folder, suffix):
    return {path.stem for path in Path(folder).glob(f"*.{suffix}")}


def test_housing_gives_the_textbook_line_both_ways():
    exact = mlcli("regress housing --no-plots")
    assert "price = 89597.9095 + 139.2107 area - 8738.0191 bedrooms" in exact.out
    assert max(map(len, exact.out.splitlines())) <= 80
    descent = mlcli("regress housing -m gradient-descent --dpi 40 --format json").json
    model = descent["models"][0]
    assert model["status"] == "converged"
    line = {"area": 139.2107, "bedrooms": -8738.0191}
    assert model["fitted"]["coefficients"] == pytest.approx(line, rel=1e-5)
    assert {"cost.png", "report.html"} < set(descent["files"])


def test_penguins_as_published_get_a_score_a_baseline_and_figures():
    write("penguins.csv", PENGUINS)
    ended = mlcli("classify penguins.csv -t species --dpi 40")
    _, _, accuracy, *rest = ended.out.splitlines()[0].split()
    assert float(accuracy) > 0.97
    assert "(baseline" in rest
    assert stems(ended.folder, "png") == {"regions", "confusion", "cost"}
    assert "note:" in ended.err
    assert "note:" not in ended.out


def test_cluster_finds_the_five_blobs():
    folder = mlcli("cluster blobs --no-plots").folder
    rows = records((folder / "predictions.csv").read_text())
    assert list(rows[0]) == ["row", "cluster"]
    assert len({row["cluster"] for row in rows}) == 5


def test_reduce_writes_the_embedding():
    rows = records((mlcli("reduce wine --no-plots").folder / "embedding.csv").read_text())
    assert (len(rows), list(rows[0])) == (178, ["row", "pc1", "pc2"])


def test_prepare_scales_by_the_training_rows():
    folder = mlcli("prepare penguins --test-size 0.25 --scale minmax").folder
    train, test = (records((folder / f"{part}.csv").read_text()) for part in ("train", "test"))
    assert (len(train), len(test)) == (258, 86)
    masses = [float(row["body_mass_g"]) for row in train]
    assert (min(masses), max(masses)) == (0, pytest.approx(1))
    assert {row["island=Dream"] for row in test} == {"0.0", "1.0"}


def test_every_format_prints_the_same_score_and_nothing_else():
    command = "classify iris -m tree --no-plots --format"
    score = mlcli(f"{command} json").json["models"][0]["metrics"]["cv"]["accuracy"]
    table = mlcli(f"{command} csv").out
    assert table == Path("outputs/iris/metrics.csv").read_text()
    assert float(records(table)[0]["cv.accuracy"]) == score
    assert mlcli(f"{command} markdown").out.startswith(f"## tree: accuracy {score:.4f}")
    assert mlcli("classify penguins -m tree --no-plots -q") == (0, f"outputs{os.sep}penguins\n", "")


def test_variants_get_a_folder_each_and_share_one_document():
    write("v.yaml", VARIANTS)
    runs = mlcli("classify v.yaml --no-plots --format json -o both").json
    assert [Path(run["out"]).name for run in runs] == ["v-a-b", "v-a-b-2"]
    rows = records(mlcli("classify v.yaml --no-plots --format csv").out)
    assert [row["run"] for row in rows] == ["v-a/b", "v-a/b", "v-a-b", "v-a-b"]


def test_an_unmet_requirement_exits_1_with_the_results_written():
    ended = mlcli("classify iris -m tree --no-plots -q --require 'cv.accuracy > 0.999'", code=1)
    assert ended.err.startswith("unmet: 'cv.accuracy > 0.999' does not hold")
    assert not json.loads((ended.folder / "metrics.json").read_text())["requirements"][0]["met"]


def test_divergence_exits_3_and_leaves_no_model_to_predict_with():
    command = "regress profit -m gradient-descent -p learning_rate=50 --no-plots"
    assert "diverged" in mlcli(command, code=3).err
    assert "diverged" in mlcli("predict profit profit", code=2).err


@pytest.mark.parametrize(
    ("command", "advice"),
    [
        ("classify iris -t speces", "'species'"),
        ("classify iris -m tre", "'tree'"),
        ("classify iris -m tree -p max_dept=2", "'max_depth'"),
        ("classify iris --plot region", "'regions'"),
        ("classify irs", "'iris'"),
        ("classify typo.yaml", "'seed'"),
        ("classify iris --require 'test.accuracy > 0'", "test"),
        ("classify iris --format jsn", "json"),
        ("classify iris -j 0", "--jobs"),
        ("classify iris --set seed", "KEY=VALUE"),
        ("regress iris", "classify"),
        ("classify iris -o ''", "--out"),
    ],
)
def test_a_mistake_gets_one_line_of_advice_and_writes_nothing(command, advice):
    write("typo.yaml", "data: iris\nsede: 1\n")
    ended = mlcli(f"{command} --no-plots", code=2)
    assert (ended.out, ended.err.count("\n")) == ("", 1)
    assert advice in ended.err
    assert list(files_in(".")) == ["typo.yaml"]


@pytest.mark.parametrize(
    "command",
    [
        "classify data/p.csv -t species -m svm -m tree --grid svm.C=1,10 --test-size 0.3 --seed 4",
        "regress - -t body_mass_g -m knn --sweep n_neighbors=1,3 --ignore year --group island",
        "classify data/p.csv -t species --test data/q.csv -m voting --cv 0",
        "classify data/q.csv -t species --test - -m tree",
        "cluster moons --set data.params.noise=0.1 -m gmm -p n_clusters=2",
        "reduce data/p.csv --features bill_length_mm,body_mass_g --scale minmax",
        "plot impurity",
    ],
)
def test_the_saved_config_repeats_the_run_from_another_folder(command):
    write("data/p.csv", PENGUINS)
    write("data/q.csv", PENGUINS.replace(",200", ",201"))  # other years, so other rows
    write("elsewhere/input.csv", "a decoy")
    quick = "--dpi 30" if command.startswith("plot") else "--no-plots"
    first = mlcli(f"{command} {quick} --format json", stdin=PENGUINS).json
    config = Path("..", first["out"], "config.yaml")
    again = mlcli(f"{first['task']} {config} {quick} --format json", cwd="elsewhere").json
    for key in ("models", "baseline", "splits", "values"):
        assert again.get(key) == first.get(key)
    assert again["data"].get("sha256") == first["data"].get("sha256")


@pytest.mark.skipif(os.name == "nt", reason="needs /dev/fd")
def test_a_named_pipe_is_saved_like_standard_input():
    reader, writer = os.pipe()
    os.write(writer, PENGUINS.encode())
    os.close(writer)
    first = mlcli(f"classify /dev/fd/{reader} -t species -m tree --no-plots --format json").json
    os.close(reader)
    again = mlcli(f"classify {first['out']}/config.yaml --no-plots --format json").json
    assert again["models"] == first["models"]


def test_one_job_and_two_write_identical_files():
    command = "classify digits -m logistic -m knn --cv 3 --plot confusion --plot scores --dpi 40"
    for jobs in "12":
        Path(jobs).mkdir()
        mlcli_process(f"{command} -j {jobs}", cwd=jobs)
    assert len(files_in("1")) > 10
    assert files_in("1") == files_in("2")
