"""TF-IDF: a text becomes a column for each word, after the other columns.

    weight = times the word is in the text · idf,   idf = 1 + ln((1 + texts) / (1 + texts with it))

so a word that is everywhere counts for little. Each text's weights are then scaled to length 1, so
that long and short texts compare. They are not standardised, which would blow up the rare words.
The words and their idf come from the training rows alone, and any other word is ignored.

Nearly all weights are zero. A model that takes sparse rows gets the whole vocabulary. Any other
gets as many words as fit in a bounded table: those that say most of the target, or with no target
the weightiest. A 0/1 column marks a text that has none of them, which would otherwise be the
nearest neighbour of nearly every other.

Reference: Manning, Raghavan and Schütze, Introduction to Information Retrieval (2008), chapter 6.
"""

from typing import cast

import numpy as np

from mlcli.core.arrays import Floats, Ints
from mlcli.core.documents import Documents
from mlcli.core.errors import UserError
from mlcli.pipeline.steps.step import Column, Learned, Step, Training, places_of
lazy from mlcli.core.sparse import SparseRows, side_by_side

MOST_WORDS = 50_000  # of a column: the commonest
MOST_DENSE_CELLS = 20_000_000
FEWEST_DENSE_WORDS = 50  # however many rows there are


class Words(Step, tag="words"):
    sources: list[int]  # the text columns
    vocabularies: list[list[str]]
    idfs: list[Floats]
    documents: Documents  # of the rows at hand, which `Preparation.reading` changes
    sparse: bool
    seen: int = 0  # the words of the training rows, kept or not

    outcome = "as words"

    @classmethod
    def learn(cls, X: Floats, columns: list[Column], training: Training) -> Learned | None:
        if not (sources := places_of(columns, "text")):
            return None
        documents, most = training.documents, training.dense_words
        step, (words, table) = cls(sources, [], [], documents, not most), documents.counts()
        spelled, blanks, made = list(words), [], []
        for at in sources:
            name, _, source, *_ = columns[at]
            counts = table[documents.places(X[:, at])]
            texts_with = np.bincount(counts.indices, minlength=len(words))
            if not (seen := int(np.count_nonzero(texts_with))):
                raise UserError(
                    f"the training rows of '{name}' have no word of two or more letters or "
                    "digits. Use --categorical or --ignore."
                )
            kept = _largest(texts_with, min(MOST_WORDS, seen))
            idf = 1 + np.log((1 + len(X)) / (1 + texts_with))
            if most:
                room = min(most, max(MOST_DENSE_CELLS // len(X), FEWEST_DENSE_WORDS))
                worth = _worth(_weights(counts[:, kept], idf[kept]), training)
                kept = kept[_largest(worth, max(room // len(sources), 1))]
                blanks.append(Column(f"{name} has no known word", "indicator", source))
            step.vocabularies.append([spelled[place] for place in kept.tolist()])
            step.idfs.append(idf[kept])
            step.seen += seen
            made += [Column(f"{name}: {word}", "word", source) for word in step.vocabularies[-1]]
        others = [at for at in range(len(columns)) if at not in sources]
        moved = [tuple(map(others.index, columns[at].factors)) for at in others]
        pairs = zip(others, moved, strict=True)
        kept_columns = [columns[at]._replace(factors=factors) for at, factors in pairs]
        return step, kept_columns + blanks + made

    def apply(self, X: Floats, *, overwrite: bool) -> Floats:
        words, table = self.documents.counts()
        others, parts = np.delete(X, self.sources, axis=1), []
        for at, vocabulary, idf in zip(self.sources, self.vocabularies, self.idfs, strict=True):
            columns = np.array([words.get(word, len(words)) for word in vocabulary], np.int32)
            parts.append(_weights(table[self.documents.places(X[:, at])][:, columns], idf))
        if self.sparse:
            return cast(Floats, side_by_side([SparseRows(others), *parts]))
        others = np.column_stack([others, *(np.diff(part.indptr) == 0 for part in parts)])
        return side_by_side([SparseRows(others), *parts]).toarray()


def _weights(counts: SparseRows, idf: Floats) -> SparseRows:
    """The counts are overwritten."""
    counts.data *= idf[counts.indices]
    counts.data /= np.sqrt((counts**2).sum(axis=1)).repeat(np.diff(counts.indptr))
    return counts


def _worth(weights: SparseRows, training: Training) -> Floats:
    """Each word's squared covariance with the target or its classes, or else its total weight."""
    y = training.y
    if not len(y) or (y.dtype.kind != "f" and not training.context.classes):
        return np.asarray(weights.sum(axis=0))
    targets = (y == at for at in range(y.max() + 1)) if training.context.classes else [y]
    squares = (((each - each.mean()) @ weights) ** 2 / (each.var() or 1) for each in targets)
    return np.asarray(sum(squares))


def _largest(values: Floats | Ints, most: int) -> Ints:
    """Their places, in order."""
    return np.sort(np.argsort(-values, kind="stable")[:most])
