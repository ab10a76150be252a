"""Parse a piece of plain numbers with a compiled loop, several times faster than pandas.

A decimal is an integer w times 10^e. With at most 15 digits and a small e, both are exact floats
and one division or product rounds correctly (Clinger, 1990). Longer decimals are multiplied in
double-double arithmetic, good to about 100 bits, which settles the rounding unless the result lies
almost halfway between two floats. The loop sets aside that cell, like any other that it cannot
vouch for, and Python reads it.
"""

import math
from fractions import Fraction

import numpy as np

from mlcli.core.arrays import Floats, Ints
from mlcli.core.kernel import helper, kernel
from mlcli.data.reading.cells import Cells
from mlcli.data.reading.numbers import plain_with_gaps
from mlcli.data.reading.parsing import Parsed, Request

FEED, SPACE, PLUS, MINUS, ZERO, NINE, LETTER_E = b"\n +-09e"
AS_TEXT, UNUSED = -1, -2  # in place of a column's number among the numeric ones
MOST_EXPONENT = 250  # beyond it, the parts of a double-double overflow or vanish
SPLITTER = 2.0**27 + 1
PIECES = 100  # as if there were this many, since the route was chosen for the whole file
DOUBT = 2.0**-90
ROOM_FOR_ONE, ROOM_FOR_EIGHT = 10**17, 10**10  # below these, an int64 can take more digits
LOWER_CASE, LANES = 0x20, 0x0101010101010101

_EXACT = [Fraction(10) ** power for power in range(-MOST_EXPONENT, MOST_EXPONENT + 1)]
POWERS = np.array([float(power) for power in _EXACT])
POWER_RESTS = np.array([float(power - Fraction(float(power))) for power in _EXACT])


def parse_with_kernel(data: bytes, lines: int, request: Request) -> Parsed | None:
    layout = request.layout
    many_texts = 4 * (len(request.text) - 1) > len(request.numeric)  # Python takes them one by one
    if many_texts or not request.numeric or layout.delimiter not in ",;|\t" or b'"' in data:
        return None
    places = np.full(layout.width, UNUSED)
    places[request.numeric], places[request.text] = range(len(request.numeric)), AS_TEXT
    padded = data + b"\n" * 9  # so that eight bytes can be read from any cell
    words: Ints = np.ndarray(len(padded) - 7, "<i8", padded, strides=1)
    numbers = np.empty((lines, len(request.numeric)))
    aside = np.empty((lines * (len(request.text) + 1 + len(request.numeric) // 4), 4), np.int64)
    marks = ord(layout.delimiter), ord(layout.style.mark)
    scan = _scan.sized(len(data) * PIECES)
    rows, held = scan(padded, words, *marks, places, numbers, aside)
    if rows < 0:
        return None
    numbers, aside = numbers[:rows], aside[:held]
    text = {at: _cells(data, words, aside[aside[:, 1] == at]) for at in request.text}
    parsed = Parsed(numbers, text)
    odd = aside[places[aside[:, 1]] >= 0]
    if len(odd):
        found = plain_with_gaps(_cells(data, words, odd), layout.style)
        if found is None:
            return None
        numbers[odd[:, 0], places[odd[:, 1]]], parsed.gaps = found
    return parsed


def _cells(data: bytes, words: Ints, aside: Ints) -> Cells:
    """The text of cells that were set aside. Short ones are compared as integers."""
    starts, ends = aside[:, 2], aside[:, 3]
    keys = words[starts] & (1 << 8 * np.minimum(ends - starts, 7)) - 1
    keys = np.where(ends - starts > 7, -1 - starts, keys)
    _, firsts, codes = np.unique(keys, return_index=True, return_inverse=True)
    in_order = np.sort(firsts)
    bounds = zip(starts[in_order].tolist(), ends[in_order].tolist(), strict=True)
    cells = Cells.of([data[start:end].decode() for start, end in bounds])
    return Cells(cells.values, cells.codes[np.searchsorted(in_order, firsts)][codes])


@kernel
def _scan(
    text: bytes, words: Ints, delimiter: int, mark: int, places: Ints, numbers: Floats, aside: Ints
) -> tuple[int, int]:
    """Fill `numbers`, and list other cells in `aside` as (row, position, start, end).

    words[at] holds the eight bytes from `at` on. Return the lengths filled, or -1 rows for a piece
    with a ragged row or a row without numbers. Moving the reading of a number into a helper
    halves the speed, because Numba then counts references to the arrays at every call.
    """
    at = row = held = position = 0
    has_number = False
    while at < len(words):
        if position == 0 and _byte(text, at) == FEED:
            at += 1
            continue
        place, start, value = places[position], at, math.nan

        if place >= 0:  # read sign, digits, mark, digits and exponent
            while _byte(text, at) == SPACE:
                at += 1
            negative = _byte(text, at) == MINUS
            at += negative | (_byte(text, at) == PLUS)
            whole = exponent = last_digit = 0
            first = at
            while ZERO <= _byte(text, at) <= NINE and whole < ROOM_FOR_ONE:
                whole, at = whole * 10 + _byte(text, at) - ZERO, at + 1
            digits = at - first
            if _byte(text, at) == mark:
                first = at = at + 1
                while whole < ROOM_FOR_EIGHT:
                    word = int(words[np.uint64(at)])
                    if not _are_digits(word):
                        break
                    whole, at = whole * 100_000_000 + _eight_digits(word), at + 8
                while ZERO <= _byte(text, at) <= NINE and whole < ROOM_FOR_ONE:
                    whole, at = whole * 10 + _byte(text, at) - ZERO, at + 1
                digits, exponent = digits + at - first, first - at
                if ZERO <= _byte(text, at) <= NINE:  # a 19th digit, which NumPy's savetxt writes
                    last_digit, at = _byte(text, at) - ZERO, at + 1
            if _byte(text, at) | LOWER_CASE == LETTER_E:
                sign, power = 1 - 2 * (text[at + 1] == MINUS), 0
                first = at = at + 1 + ((sign < 0) | (text[at + 1] == PLUS))
                while ZERO <= _byte(text, at) <= NINE and power <= MOST_EXPONENT:
                    power, at = power * 10 + _byte(text, at) - ZERO, at + 1
                digits, exponent = digits if at > first else 0, exponent + sign * power
            value = (1 - 2 * negative) * _value(whole, last_digit, exponent, digits)

        while _byte(text, at) != delimiter and _byte(text, at) != FEED:
            value, at = math.nan, at + 1
        if place >= 0:
            numbers[row, place] = value
        if not math.isnan(value):
            has_number = True
        elif place == AS_TEXT or (place >= 0 and at > start):
            if held == len(aside):
                return -1, 0
            aside[held, 0], aside[held, 1] = row, position
            aside[held, 2], aside[held, 3] = start, at
            held += 1

        position += 1
        if _byte(text, at) == FEED or position == len(places):
            if _byte(text, at) != FEED or position != len(places) or not has_number:
                return -1, 0
            row, position, has_number = row + 1, 0, False
        at += 1
    return row, held


@helper
def _are_digits(word: int) -> bool:
    """Whether each of a word's eight bytes is a digit."""
    lanes = word ^ ZERO * LANES
    return lanes & ~(0x0F * LANES) == 0 and (lanes + 6 * LANES) & 0x10 * LANES == 0


@helper
def _eight_digits(word: int) -> int:
    """The value of eight digits, the first in the lowest byte, by joining neighbours thrice."""
    lanes = word ^ ZERO * LANES
    lanes = (lanes * 10 + (lanes >> 8)) & 0x00FF00FF00FF00FF
    lanes = (lanes * 100 + (lanes >> 16)) & 0x0000FFFF0000FFFF
    return (lanes * 10_000 + (lanes >> 32)) & 0xFFFFFFFF


@helper
def _value(whole: int, last_digit: int, exponent: int, digits: int) -> float:
    if digits == 0 or abs(exponent) > MOST_EXPONENT:
        return math.nan
    if digits <= 15 and -22 <= exponent <= 0:
        return whole / float(POWERS[MOST_EXPONENT - exponent])
    return _long_product(whole, last_digit, exponent)


@helper
def _long_product(whole: int, last_digit: int, exponent: int) -> float:
    """(whole + last_digit / 10) x 10^exponent, rounded correctly, or NaN if in doubt."""
    power = float(POWERS[MOST_EXPONENT + exponent])
    power_rest = float(POWER_RESTS[MOST_EXPONENT + exponent])
    high = float(whole)
    rest = float(whole - int(high)) + 0.1 * last_digit
    product = high * power
    a, a_low = _halves(high)
    b, b_low = _halves(power)
    error = ((a * b - product) + a * b_low + a_low * b) + a_low * b_low  # Dekker (1971)
    error += high * power_rest + rest * power
    value = product + (error - product * DOUBT)
    return value if value == product + (error + product * DOUBT) else math.nan


@helper
def _halves(value: float) -> tuple[float, float]:
    """Split a float into two of 26 bits, whose products are exact."""
    scaled = SPLITTER * value
    high = scaled - (scaled - value)
    return high, value - high


@helper
def _byte(text: bytes, at: int) -> int:
    return text[np.uint64(at)]  # unsigned, which spares the test for a negative index
