"""The texts of the columns that are read as words, and how often each word occurs in each.

X holds a key in place of each text: a hash, so that equal texts have equal keys in any file.

A word is two or more letters or digits, in lower case, as for scikit-learn. Unlike there, vowel
signs do not break a word of Hindi or Arabic, and scripts that put no spaces between words give each
character and each pair of neighbours instead.
"""

import hashlib
import re
import unicodedata
from array import array
from collections import defaultdict
from collections.abc import Iterator, Sequence
from functools import cached_property
from itertools import count
from operator import add
from threading import Lock
from typing import NamedTuple

import numpy as np
from msgspec import Struct

from mlcli.core.arrays import Floats, Ints
lazy from mlcli.core.sparse import SparseRows

# Thai and Lao, Myanmar, Khmer, kana, and Chinese characters.
UNSPACED = (
    "[\u0e00-\u0eff\u1000-\u109f\u1780-\u17ff\u3041-\u30fa\u30fc-\u30ff\u3400-\u9fff"
    "\uff66-\uff9f\U00020000-\U000323af]+"
)
_COUNTING = Lock()  # the folds all ask at once


type Counts = SparseRows  # a field of that type would load SciPy as its class is defined


class WordCounts(NamedTuple):
    words: dict[str, int]  # each word's column, in alphabetical order
    table: Counts  # (texts, words + 1): the last column is empty, for any other word


class Documents(Struct, dict=True):
    texts: list[str] = []

    def __add__(self, other: Documents) -> Documents:
        return Documents(self.texts + other.texts)

    def places(self, keys: Floats) -> Ints:
        known, order = self._keys
        return order[np.searchsorted(known, keys)]

    def at(self, keys: Floats) -> list[str]:
        return [self.texts[place] for place in self.places(keys).tolist()]

    def counts(self) -> WordCounts:
        """Counting learns nothing, so one count serves every fold."""
        with _COUNTING:
            return self._counts

    @cached_property
    def _keys(self) -> tuple[Floats, Ints]:
        keys = text_keys(self.texts)
        order = np.argsort(keys)
        return keys[order], order

    @cached_property
    def _counts(self) -> WordCounts:
        numbers: dict[str, int] = defaultdict(count().__next__)
        found, ends = array("i"), [0]
        for words in split_words(self.texts):
            found.extend(map(numbers.__getitem__, words))
            ends.append(len(found))
        places = {word: place for place, word in enumerate(sorted(numbers))}
        columns = np.array([places[word] for word in numbers], np.int32)[np.asarray(found)]
        parts = np.ones(len(found)), columns, np.array(ends, np.int32)
        table = SparseRows(parts, shape=(len(self.texts), len(places) + 1))
        table.sum_duplicates()
        return WordCounts(places, table)


def text_keys(texts: Sequence[str]) -> Floats:
    """Whole numbers of 53 bits, which a float holds exactly."""
    encoded = (text.encode(errors="surrogatepass") for text in texts)
    digests = b"".join(hashlib.blake2b(text, digest_size=8).digest() for text in encoded)
    return np.asarray(np.frombuffer(digests, "<u8") >> 11, np.float64)


def split_words(texts: Sequence[str]) -> Iterator[list[str]]:
    signs = {sign for text in texts if not text.isascii() for sign in text.lower()}
    marks = "".join(sign for sign in signs if unicodedata.category(sign) in ("Mn", "Mc"))
    word = re.compile(rf"\w[\w{marks}]+")
    unspaced = re.compile(UNSPACED) if signs and max(signs) >= UNSPACED[1] else None
    for text in map(str.lower, texts):
        if unspaced and not text.isascii() and (runs := unspaced.findall(text)):
            pieces = [*(*run, *map(add, run[:-1], run[1:], strict=True)) for run in runs]
            yield word.findall(unspaced.sub(" ", text)) + pieces
        else:
            yield word.findall(text)
