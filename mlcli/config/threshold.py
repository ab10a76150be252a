"""The `threshold` setting: where a model's score is cut between two classes."""

import re
from typing import NamedTuple

from mlcli.config.convert import NUMBER
from mlcli.config.settings import fault

MAXIMISED = ("f1", "accuracy", "balanced_accuracy")
TRADED = {"recall": "precision", "precision": "recall"}  # for a floor on each, what is left to win


class ThresholdRule(NamedTuple):
    metric: str | None  # to maximise, or to hold at `level`
    level: float | None  # with no metric, the probability at which to cut

    @property
    def judged_by(self) -> str | None:
        """The metric by which models that follow this rule are best compared."""
        return TRADED.get(self.metric or "", self.metric)


def parse_threshold(text: str) -> ThresholdRule:
    rule = text.strip().casefold()
    if rule in MAXIMISED:
        return ThresholdRule(rule, None)
    found = re.fullmatch(rf"(?:(recall|precision)\s*>=?\s*)?({NUMBER})", rule)
    if not found or not (0 < float(found[2]) < 1 or (found[1] and float(found[2]) == 1)):
        raise fault(
            text,
            f"threshold takes a probability such as 0.2, one of {', '.join(MAXIMISED)}, or a "
            f"""floor such as "recall>=0.8" or "precision>=0.5", not '{text}'.""",
        )
    return ThresholdRule(found[1], float(found[2]))
