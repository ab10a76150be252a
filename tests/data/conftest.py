import pytest

from mlcli.core.errors import UserError
from mlcli.data.sources.csv import filling, layout, pieces
from mlcli.data.sources.csv import text as source
from mlcli.data.spec import DataSpec
from tests.reading import load_dataset


@pytest.fixture
def save(tmp_path):
    def save(content, name="data.csv"):
        path = tmp_path / name
        path.write_bytes(content.encode() if isinstance(content, str) else content)
        return str(path)

    return save


@pytest.fixture
def load(save):
    def load(content, use="classes", *, group=None, time=None, name="data.csv", **options):
        spec = DataSpec(source=save(content, name), **options)
        return load_dataset(spec, use, group=group, time=time)

    return load


@pytest.fixture
def refusal(load):
    def refusal(*arguments, **options):
        with pytest.raises(UserError) as caught:
            load(*arguments, **options)
        return str(caught.value)

    return refusal


@pytest.fixture
def take_route(monkeypatch):
    """Send small files down the road of large ones: a short head, many pieces, a given parser."""

    def take_route(route, piece_bytes=400):
        monkeypatch.setattr(filling, "WORTH_PANDAS", 10**9 if route == "csv" else 0)
        monkeypatch.setattr(pieces, "PIECE_BYTES", piece_bytes)
        monkeypatch.setattr(source, "BLOCK_BYTES", 100)
        monkeypatch.setattr(layout, "HEAD_BYTES", 200)

    return take_route


@pytest.fixture(params=["csv", "pandas"])
def route(request, take_route):
    take_route(request.param)
    return request.param
