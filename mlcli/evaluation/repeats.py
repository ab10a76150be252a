"""Evaluate the entries with their further seeds, and report the medians."""

from collections.abc import Callable
from dataclasses import dataclass

from msgspec import structs

from mlcli.evaluation.scoring import Evaluation, evaluate
from mlcli.evaluation.search import Searcher
from mlcli.result.result import ModelResult, Repeats, Scores
from mlcli.result.scores import known, median


@dataclass
class Repeated:
    evaluation: Evaluation  # the first seed's, whose model is the one kept
    records: list[ModelResult]  # one for each seed

    def summary(self) -> ModelResult:
        """The first seed's record, with the medians and ranges of all the seeds' metrics."""
        if len(self.records) == 1:
            return self.records[0]
        low = self._across(lambda values: min(values, default=None))
        high = self._across(lambda values: max(values, default=None))
        repeats = Repeats(len(self.records), low, high, self.records[0].metrics)
        return structs.replace(self.records[0], metrics=self._across(median), repeats=repeats)

    def _across(self, summarise: Callable[[list[float]], float | None]) -> dict[str, Scores]:
        return {
            part: {
                name: summarise(known(each.metrics[part].get(name) for each in self.records))
                for name in scores
            }
            for part, scores in self.records[0].metrics.items()
        }


def evaluate_repeatedly(
    searcher: Searcher,
    first: list[Evaluation],
    seed: int,
    record: Callable[[Evaluation], ModelResult],
) -> list[Repeated]:
    """An entry that fails with any seed has failed: a median of the rest would hide that."""
    done: dict[str, Repeated] = {}
    waiting, repeat = [evaluation.entry for evaluation in first], 0
    while waiting:
        for evaluation in evaluate(searcher, waiting, (seed + repeat) % 2**32) if repeat else first:
            label, recorded = evaluation.entry.label, record(evaluation)
            if repeat == 0 or evaluation.failure:
                done[label] = Repeated(evaluation, [recorded])
            else:
                done[label].records.append(structs.replace(recorded, pipeline=None))
        repeat += 1
        sound = (entry for entry in waiting if not done[entry.label].evaluation.failure)
        waiting = [entry for entry in sound if repeat < entry.repeats]
    return list(done.values())
