"""The tables of a run: those that follow its headline, and those that go into its folder."""

from collections import defaultdict
from dataclasses import replace

from mlcli.output.fit_tables import equation, fit_tables, fitted_line, preview_tables
from mlcli.output.score_tables import (
    f_tests_table,
    metrics_table,
    new_rows_table,
    ranking_tables,
    requirements_table,
    score_tables,
)
from mlcli.output.table import Block, Table
from mlcli.result.result import ModelResult, Result

MOST_DETAILED = 4  # with more models than this, only the best has its own tables


def account(result: Result, *, brief: bool) -> list[Block]:
    """A brief account leaves the lesser tables to the run's folder and its report."""
    leader = result.leader
    blocks: list[Block | None] = [metrics_table(result) if result.function else None]
    if leader is not None:
        few = result.usable if len(result.usable) <= MOST_DETAILED else [leader]
        blocks += [equation(result, model) for model in few]
        blocks += [*ranking_tables(result), f_tests_table(result), new_rows_table(result)]
        others = [model for model in few if model is not leader]
        for model in [leader] if brief and result.metric else [leader, *others]:
            blocks += _details(result, model)
    blocks.append(requirements_table(result))
    present = [block for block in blocks if block]
    return [block for block in present if isinstance(block, str) or block.brief or not brief]


def file_tables(result: Result) -> list[Table]:
    """The tables of every model, those of one kind joined under a `model` column."""
    by_name: dict[str, list[tuple[str, Table]]] = defaultdict(list)
    for model in result.usable:
        for table in [*fit_tables(result, model), *score_tables(result, model)]:
            by_name[table.name].append((model.label, table))
    tables = [
        Table.joined("model", parts) if len(result.models) > 1 else parts[0][1]
        for parts in by_name.values()
    ]
    stages = [(each.title, each) for each in preview_tables(result, result.leader)]
    previews = Table.joined("table", stages) if stages else None
    extras = [f_tests_table(result), new_rows_table(result), previews, _history_table(result)]
    return [metrics_table(result), *tables, *filter(None, extras)]


def _details(result: Result, model: ModelResult) -> list[Block | None]:
    tables = [
        *fit_tables(result, model),
        *score_tables(result, model),
        *preview_tables(result, model),
    ]
    if len(result.models) > 1:
        tables = [replace(table, title=f"{model.label}: {table.title}") for table in tables]
    return [*tables, fitted_line(model)]


def _history_table(result: Result) -> Table | None:
    rows = [
        [model.label, step, cost]
        for model in result.models
        for step, cost in enumerate(model.history, start=1)
    ]
    return Table("history", "Cost", ["model", "step", "cost"], rows) if result.models else None
