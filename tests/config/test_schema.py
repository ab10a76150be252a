import pytest
import yaml
from jsonschema import Draft202012Validator

from mlcli.config.schema import config_schema
from mlcli.config.sources import exercises
from mlcli.core.errors import UserError
from tests.config.test_config_errors import FULL, HEAD
from tests.running import plan, run


@pytest.fixture(scope="module")
def validator():
    Draft202012Validator.check_schema(config_schema())
    return Draft202012Validator(config_schema())


def test_good_configs_are_valid(validator):
    shipped = [path.read_text(encoding="utf-8") for path in exercises().values()]
    for text in [FULL, *shipped]:
        validator.validate(yaml.safe_load(text))
    validator.validate(run({"task": "regress", "data": "housing"}, "-m all --cv 2").config)


@pytest.mark.parametrize(
    "line",
    [
        "modles: [svm]",
        "seed: -1",
        "split: {test_size: 30}",
        "preprocess: {scale: standart}",
        "metric: acuracy",
        "models: [forrest]",
        "models: [{name: forrest}]",
        "models: [{name: svm, params: {gama: 1}}]",
        "models: [{name: svm, params: {C: 0}}]",
        "models: [{name: svm, grid: {gama: [1, 2]}}]",
        "models: [{name: svm, sweep: {gama: [1, 2]}}]",
        "models: [{name: svm, cv: 3}]",
        "models: [{name: bagging, base: {name: tree, params: {depth: 1}}}]",
        "variants: {a: {sed: 1}}",
    ],
)
def test_what_mlcli_refuses_is_invalid(validator, line):
    assert not validator.is_valid(yaml.safe_load(HEAD + line))
    with pytest.raises(UserError):
        plan(HEAD + line)
