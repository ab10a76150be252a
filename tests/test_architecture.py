import ast
from graphlib import TopologicalSorter
from pathlib import Path

import pytest

PACKAGE = Path(__file__).parent.parent / "mlcli"

_ARRAYS = {"core", "algorithms"}
_BELOW_RESULT = {*_ARRAYS, "metrics", "data", "pipeline", "config"}
MAY_IMPORT = {
    "core": set(),
    "algorithms": {"core"},
    "data": {"core"},
    "metrics": _ARRAYS,
    "pipeline": _ARRAYS,
    "config": {*_ARRAYS, "metrics", "data", "pipeline"},
    "result": _BELOW_RESULT,
    "evaluation": {*_BELOW_RESULT, "result"},
    "plots": {*_BELOW_RESULT, "result"},
    "output": {*_BELOW_RESULT, "result"},
    "cli": {*_BELOW_RESULT, "result", "evaluation", "plots", "output", "api"},
}
HOME_OF_LIBRARY = {
    "pandas": {"data", "evaluation"},
    "matplotlib": {"plots"},
    "numba": {"core"},
    "dask": {"evaluation"},
    "distributed": {"evaluation"},
    "jinja2": {"output"},
    "rich": {"cli"},
    "typer": {"cli"},
    "sklearn": set(),
    "statsmodels": set(),
}


def imports_of(layer):
    for path in sorted((PACKAGE / layer).rglob("*.py")):
        for node in ast.walk(ast.parse(path.read_text(encoding="utf-8"))):
            if isinstance(node, ast.Import):
                yield from ((path.name, alias.name.split(".")) for alias in node.names)
            elif isinstance(node, ast.ImportFrom):
                assert node.level == 0, f"{path} has a relative import"
                for alias in node.names:
                    yield path.name, [*node.module.split("."), alias.name]


def test_every_layer_has_a_rule():
    assert {path.parent.name for path in PACKAGE.glob("*/__init__.py")} == set(MAY_IMPORT)


@pytest.mark.parametrize("layer", MAY_IMPORT)
def test_imports_point_down(layer):
    forbidden = set(MAY_IMPORT) - MAY_IMPORT[layer] - {layer}
    upward = [
        (file, ".".join(name))
        for file, name in imports_of(layer)
        if name[0] == "mlcli" and forbidden & set(name[1:2])
    ]
    assert upward == []


@pytest.mark.parametrize("layer", MAY_IMPORT)
def test_libraries_stay_in_their_layers(layer):
    strays = [
        (file, name[0])
        for file, name in imports_of(layer)
        if layer not in HOME_OF_LIBRARY.get(name[0], {layer})
    ]
    assert strays == []


def test_no_modules_import_one_another_in_a_circle():
    def name_of(path):
        return ".".join(path.relative_to(PACKAGE.parent).with_suffix("").parts)

    modules = {name_of(path): path for path in PACKAGE.rglob("*.py")}
    graph = {name: set() for name in modules}
    for name, path in modules.items():
        for node in ast.walk(ast.parse(path.read_text(encoding="utf-8"))):
            if isinstance(node, ast.ImportFrom):
                named = {node.module, *(f"{node.module}.{alias.name}" for alias in node.names)}
                graph[name] |= named & modules.keys()
    assert len(list(TopologicalSorter(graph).static_order())) == len(modules)
