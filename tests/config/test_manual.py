import re
from pathlib import Path

import pytest

from mlcli.config.overrides import Overrides, apply_overrides
from mlcli.config.sources import experiments_from
from mlcli.evaluation.runner import run_experiment

PAGE = (Path(__file__).parents[2] / "docs" / "config.md").read_text(encoding="utf-8")
EXAMPLES = re.findall(r"```yaml\n(.*?)```", PAGE, re.DOTALL)


@pytest.mark.parametrize("text", EXAMPLES, ids=range(len(EXAMPLES)))
def test_the_config_pages_examples_run_and_meet_their_requirements(text):
    Path("c.yaml").write_text(text, encoding="utf-8")
    for experiment in experiments_from("c.yaml"):
        result = run_experiment(apply_overrides(experiment, None, Overrides())).result
        assert result.best and all(verdict.met for verdict in result.requirements)
