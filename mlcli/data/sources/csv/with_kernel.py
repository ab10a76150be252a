"""Parse a piece with a compiled loop, several times faster than pandas.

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
from mlcli.core.compiled import compiled, helper
from mlcli.data.sources.csv.parsing import Parsed, Request
from mlcli.data.sources.csv.spans import PIECES, cells_at
from mlcli.data.sources.numbers import plain_with_gaps

FEED, SPACE, QUOTE, PLUS, MINUS, ZERO, NINE, LETTER_E, DELETE = b'\n "+-09e\x7f'
UNUSED, FIRST_TEXT = -1, -2  # numeric columns have places from 0 up, and text ones from here down
MOST_EXPONENT = 250  # beyond it, the parts of a double-double overflow or vanish
SPLITTER = 2.0**27 + 1
DOUBT = 2.0**-90
ROOM_FOR_ONE, ROOM_FOR_EIGHT = 10**17, 10**10  # below these, an int64 can take more digits
LOWER_CASE, LANES = 0x20, 0x0101010101010101

_EXACT = [Fraction(10) ** power for power in range(-MOST_EXPONENT, MOST_EXPONENT + 1)]
POWERS = np.array([float(power) for power in _EXACT])
POWER_RESTS = np.array([float(power - Fraction(float(power))) for power in _EXACT])


def parse_with_kernel(data: bytes, lines: int, request: Request) -> Parsed | None:
    layout = request.layout
    if layout.delimiter not in ",;|\t":
        return None
    places = np.full(layout.width, UNUSED)
    places[request.numeric] = np.arange(len(request.numeric))
    places[request.text] = FIRST_TEXT - np.arange(len(request.text))
    padded = data + b"\n" * 9  # so that eight bytes can be read from any cell
    words: Ints = np.ndarray(len(padded) - 7, "<i8", padded, strides=1)
    numbers = np.empty((lines, len(request.numeric)))
    spans = np.empty((len(request.text), lines, 2), np.int64)
    aside = np.empty((lines * (1 + len(request.numeric) // 4), 4), np.int64)
    marks = ord(layout.delimiter), ord(layout.style.mark)
    scan = _scan.sized(len(data) * PIECES)
    rows, held = scan(padded, words, *marks, places, numbers, spans, aside)
    if rows < 0:
        return None
    columns = (cells_at(data, words, column[:rows]) for column in spans)
    parsed = Parsed(numbers[:rows], dict(zip(request.text, columns, strict=True)))
    if held:
        found = plain_with_gaps(cells_at(data, words, aside[:held, 2:].copy()), layout.style)
        if found is None:
            return None
        numbers[aside[:held, 0], aside[:held, 1]], parsed.gaps = found
    return parsed


@compiled
def _scan(
    text: bytes,
    words: Ints,
    delimiter: int,
    mark: int,
    places: Ints,
    numbers: Floats,
    spans: Ints,
    aside: Ints,
) -> tuple[int, int]:
    """Fill `numbers`, and `spans` with where each text cell starts and ends.

    Other cells of the numeric columns go in `aside` as (row, place, start, end). words[at] holds
    the eight bytes from `at` on. Return the rows and the cells set aside, or -1 rows for a piece
    with a stray quote or a row that is ragged or may be blank. Moving the reading of a number into
    a helper halves the speed, because Numba then counts references to the arrays at every call.
    """
    at = row = held = position = 0
    filled = False
    while at < len(words):
        if position == 0 and _byte(text, at) == FEED:
            at += 1
            continue
        place, start, value = places[position], at, math.nan
        quoted = _byte(text, at) == QUOTE
        if quoted:
            at += 1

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

        if quoted:  # go on to a quote that is not doubled
            while _byte(text, at) != QUOTE or _byte(text, at + 1) == QUOTE:
                value, at = math.nan, at + 1 + (_byte(text, at) == QUOTE)
                if at >= len(words):
                    return -1, 0
            at += 1
        while _byte(text, at) != delimiter and _byte(text, at) != FEED:
            if quoted or _byte(text, at) == QUOTE:
                return -1, 0
            value, at = math.nan, at + 1

        if place >= 0:
            numbers[row, place] = value
        if not math.isnan(value):
            filled = True
        else:
            filled |= at - start > 2 * quoted and SPACE < _byte(text, start + quoted) < DELETE
            if place <= FIRST_TEXT:
                spans[FIRST_TEXT - place, row, 0], spans[FIRST_TEXT - place, row, 1] = start, at
            elif place >= 0 and at > start:
                if held == len(aside):
                    return -1, 0
                aside[held, 0], aside[held, 1] = row, place
                aside[held, 2], aside[held, 3] = start, at
                held += 1

        position += 1
        if _byte(text, at) == FEED or position == len(places):
            if _byte(text, at) != FEED or position != len(places) or not filled:
                return -1, 0
            row, position, filled = row + 1, 0, False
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
