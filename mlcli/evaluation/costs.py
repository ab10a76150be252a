"""Leave out of `-m all` the models that would take longer than all the rest together."""

from mlcli.algorithms.catalogue import identify
from mlcli.algorithms.model import Recipe
from mlcli.config.plan import Entry
from mlcli.core.errors import listing
from mlcli.evaluation.problem import Problem

# These compare each row with most others, so their time grows as the square of the rows.
MOST_ROWS = {
    "svm": 20_000,
    "knn": 50_000,
    "ward": 20_000,
    "dbscan": 50_000,
    "kernel-pca": 5000,
    "hierarchical": 5000,
    "tsne": 5000,  # not square, but it takes hundreds of steps
    "regress forest": 100_000,  # not square, but it tries every column at every cut
}


def affordable(problem: Problem, entries: list[Entry]) -> list[Entry]:
    rows = len(problem.train)
    costly = [
        entry.label
        for entry in entries
        if entry.candidates[0].optional and _swamps(entry.candidates[0].recipe, rows)
    ]
    if costly:
        problem.notes.remark(
            "costly",
            f"Left out as too slow for {rows:,} rows: {listing(costly)}. Naming one with -m runs "
            "it.",
        )
    return [entry for entry in entries if entry.label not in costly]


def _swamps(recipe: Recipe, rows: int) -> bool:
    task, name = identify(recipe.model)
    own = rows > MOST_ROWS.get(f"{task} {name}", MOST_ROWS.get(name, rows))
    return own or any(_swamps(member, rows) for member in recipe.members)
