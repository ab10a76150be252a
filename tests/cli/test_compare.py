import pytest

from tests.cli_support import mlcli, records


def run(name, command):
    return mlcli(f"{command} --no-plots -o {name} --format json").json["models"][0]["metrics"]


@pytest.fixture
def pair():
    tree = "classify iris -m tree -p max_depth"
    return run("good", f"{tree}=3")["cv"], run("bad", f"{tree}=1")["cv"]


@pytest.mark.parametrize("metric", ["accuracy", "errors"])
def test_the_gate_knows_which_way_is_better(pair, metric):
    drop = abs(pair[0][metric] - pair[1][metric])
    mlcli(f"compare bad good --max-drop {metric}=0")
    mlcli(f"compare good bad --max-drop {metric}={drop}")
    ended = mlcli(f"compare good good bad --max-drop {metric}={drop - 0.001} -q", code=1)
    assert ended.out == ""
    assert ended.err.startswith(f"unmet: cv.{metric} went from")


def test_every_format_shows_the_scores_and_the_one_setting_that_differs(pair):
    document = mlcli("compare good bad --format json").json
    assert document["scores"]["cv.accuracy"] == [each["accuracy"] for each in pair]
    assert (document["differences"], document["notes"]) == ({"models.tree.max_depth": [3, 1]}, [])
    last = records(mlcli("compare good bad --format csv").out)[-1]
    assert last == {"what": "models.tree.max_depth", "good": "3", "bad": "1", "change": ""}
    for style in ("table", "markdown"):
        assert "worse" in mlcli(f"compare good bad --format {style}").out


def test_the_gate_uses_test_rows_if_both_have_them_and_never_training_rows():
    for name, flags in {"both": "--test-size 0.3 --cv 3", "cv": "", "none": "--cv 0"}.items():
        run(name, f"regress housing -m tree {flags}")
    for other, part in (("both", "test"), ("cv", "cv")):
        gates = mlcli(f"compare both {other} --max-drop rmse=1e9 --format json").json["gates"]
        assert gates[0]["metric"] == f"{part}.rmse"
    mlcli("compare none none --max-drop rmse=1", code=2)
    mlcli("compare none none --max-drop train.rmse=1")


def test_clusters_are_gated_on_their_training_rows():
    run("five", "cluster blobs -p n_clusters=5")
    run("three", "cluster blobs -p n_clusters=3 --test-size 0.2")
    assert "train.sse" in mlcli("compare five three --max-drop sse=0", code=1).err


def test_it_says_when_the_data_or_the_splits_differ(pair):
    run("wine", "classify wine -m tree")
    run("seeded", "classify iris -m tree --seed 1")
    assert "different data" in mlcli("compare good wine").err
    assert "different splits" in mlcli("compare good seeded").err


def test_a_gate_that_cannot_be_checked_never_passes(pair):
    for gate in ("acuracy=0.1", "r2=0.1", "accuracy=nan", "accuracy", "test.accuracy=1"):
        mlcli(f"compare good bad --max-drop {gate}", code=2)
    mlcli("compare good", code=2)
