"""Find which rows belong to one subject, so that no split puts a subject on both sides."""

import re

import numpy as np

from mlcli.core.arrays import Ints
from mlcli.core.errors import UserError, count
from mlcli.core.notes import Note, warning
from mlcli.data.columns.labels import level_codes
from mlcli.data.columns.roles import Roles
from mlcli.data.columns.screening import NEARLY_ALL, have_fractions, words_in
from mlcli.data.dataset import Dataset
from mlcli.data.names import quoted, quoted_list
from mlcli.data.sources.table import Column, Heading, RawTable

FEWEST_SUBJECTS = 10  # fewer values are more likely kinds

_SUBJECT = (
    "(?:subject|participant|respondent|patient|person|student|customer|client|user|member"
    "|employee|account)"
)
_SUBJECT_NAME = re.compile(f"id|id{_SUBJECT}|{_SUBJECT}(?:id|#|no|nr|num|number|code|key|name)?")


def named_like_subjects(heading: Heading, roles: Roles) -> list[Column]:
    """Columns such as patient_id, unless the user has given them another role."""
    spoken_for = {roles.target, roles.time, *roles.categorical, *roles.ordinal, *roles.text}
    spoken_for |= {*roles.candidates} if roles.chosen else set()
    return [
        column
        for column in heading.columns
        if column not in spoken_for and _SUBJECT_NAME.fullmatch("".join(words_in(column.name)))
    ]


def guess_group(table: RawTable, suspects: list[Column]) -> Column | None:
    """The first suspect in which many subjects have several rows."""
    for column in suspects:
        cells = table.text[column]
        sizes = cells.counts()[~cells.among(table.text_gaps)]
        if FEWEST_SUBJECTS <= len(sizes) < NEARLY_ALL * sizes.sum() and not have_fractions(
            cells.values
        ):
            return column
    return None


def note_subjects(table: RawTable, column: Column, in_time: bool) -> None:
    subjects = np.count_nonzero(~table.text[column].among(table.text_gaps))
    split = (
        "In time order, a subject's earlier rows help to predict its later ones; to score on new "
        "subjects, use --group."
        if in_time
        else "Each one's rows stay on one side of every split (--group)."
    )
    table.notes.remark(
        "subjects",
        f"{quoted(column.name)} names {subjects:,} subjects, so it is not a feature. {split} If "
        "its values are kinds, use --categorical.",
    )


def group_numbers(table: RawTable, column: Column, guessed: bool) -> Ints:
    """A row with a gap is refused, or stands alone if the user did not ask for groups."""
    cells = table.text[column]
    gaps = cells.among(table.text_gaps)
    if gaps.any() and not guessed:
        raise UserError(
            f"{table.where(cells.first_row(gaps), column)}: this row has no group. "
            "Fill it in, or remove the row."
        )
    alone = gaps[cells.codes]
    return np.where(alone, len(cells.values) + np.cumsum(alone), cells.codes)


def check_subjects(test: Dataset, training: Dataset, guessed: bool) -> list[Note]:
    """Refuse a test file that shares the subjects of --group with the training rows."""
    name = next((name for name, why in training.ignored.items() if why == "group"), None)
    if name is None:
        return []
    if name not in test.identifiers:
        text = f"The test file has no {quoted(name)}, so it may share subjects with training."
        return [warning("shared-subjects", text)]
    subjects = list(dict.fromkeys(test.identifiers[name]))
    known = list(dict.fromkeys(training.identifiers[name]))
    codes = level_codes(subjects, known, frozenset())
    gaps = {"", *training.schema.missing}
    shared = [
        each for each, at in zip(subjects, codes, strict=True) if at >= 0 and each not in gaps
    ]
    if not shared:
        return []
    fact = (
        f"test file shares {count(len(shared), 'subject')} in {quoted(name)} with the training "
        f"rows: {quoted_list(shared)}."
    )
    if guessed:  # later rows of the same customers are a fair test of a forecast
        return [warning("shared-subjects", f"The {fact} Its score does not hold for new subjects.")]
    raise UserError(f"the {fact} Remove them from one file, or use --test-size instead of --test.")
