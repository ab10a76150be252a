"""What a run and `predict` say of each row, beyond its prediction."""

import numpy as np
import pytest
from scipy import stats
from sklearn.decomposition import PCA
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler

from tests.cli_support import mlcli, records
from tests.running import write_table

MIXING = np.array([[1, 30, 0], [0, 50, 0.01], [0, 0, 0.02]])
X, NEW = (np.random.default_rng(rows).normal(size=(rows, 3)) @ MIXING + 7 for rows in (80, 9))


def columns(text, *names):
    return np.array([[float(row[name]) for name in names] for row in records(text)]).squeeze()


def outputs(command, file, rows=X):
    """The run's own file and `predict`'s output, each with its rows."""
    folder = mlcli(f"{command} {write_table('t.csv', rows)} --no-plots").folder
    predicted = mlcli(f"predict {folder} {write_table('new.csv', NEW)}").out
    return ((folder / file).read_text(encoding="utf-8"), rows), (predicted, NEW)


def test_pca_maps_rows_back_to_the_users_units():
    reference = make_pipeline(StandardScaler(), PCA(2)).fit(X)
    for text, rows in outputs("reduce -p reconstruct=true", "embedding.csv"):
        expected = reference.inverse_transform(reference.transform(rows))
        names = (f"reconstructed_x{at}" for at in (1, 2, 3))
        assert columns(text, *names) == pytest.approx(expected, rel=1e-9)
        errors = np.sqrt(((rows - expected) ** 2).mean(axis=1))
        assert columns(text, "reconstruction_error") == pytest.approx(errors, rel=1e-6)


@pytest.mark.parametrize("scale", ["none", "standard"])
def test_a_log_density_is_in_the_users_units_and_a_stray_has_one(scale):
    gaussian = stats.multivariate_normal(X.mean(axis=0), np.cov(X.T, bias=True))
    command = f"cluster -m gmm -p n_clusters=1 -p reg_covar=1e-12 --scale {scale}"
    for text, rows in outputs(command, "predictions.csv", np.vstack([X, [7, 1e5, 7]])):
        assert columns(text, "log_density") == pytest.approx(gaussian.logpdf(rows), 1e-6, 1e-6)


def test_a_log_density_sums_over_the_gaussians():
    table = write_table("t.csv", rows := np.vstack([X, X + MIXING.sum(axis=0)]))
    run = mlcli(f"cluster {table} -m gmm -p n_clusters=2 --no-plots --format json").json
    fitted, least_likely = (run["models"][0][key] for key in ("fitted", "least_likely"))
    parts = zip(fitted["weights"], fitted["centers"], fitted["covariances"], strict=True)
    density = sum(share * stats.multivariate_normal(*shape).pdf(rows) for share, *shape in parts)
    assert [each["row"] - 1 for each in least_likely] == density.argsort()[:10].tolist()
    assert least_likely[0]["log_density"] == pytest.approx(np.log(density.min()))


def test_one_gaussian_on_request_is_not_faulted_for_finding_no_clusters():
    assert "no clear" not in str(mlcli("cluster wine -m gmm -p n_clusters=1 --no-plots"))
