"""Put a node's rows in the order of one column.

Values are replaced by their ranks beforehand. A row becomes one integer key, its rank's distance
below the highest · 2³² + its place in the node, which a radix sort orders in a few passes. The
sweep runs from the highest value down, so the rows at a column's minimum, which are most of a
one-hot column, stay on the left throughout: they are neither sorted nor visited.
"""

from mlcli.algorithms.trees.growth.state import ONE_BUCKET, ROW_BITS, Scratch, Span, clear, unsigned
from mlcli.algorithms.trees.packed import View
from mlcli.core.compiled import helper

MAX_DIGIT_BITS = 11  # the radix sort's tally then stays in the fastest cache
FEW_KEYS = 32  # comparing every pair is quicker up to here


@helper
def order_rows(span: Span, scratch: Scratch, size: int) -> tuple[View, int]:
    """The sorted keys of the rows in open buckets, and their number.

    One more key, after them, stands for all the rows at the lowest rank.
    """
    ranks, keys, kept = scratch.ranks, scratch.keys, 0
    if span.shift == ONE_BUCKET:
        next_rank = ranks[0]
        for at in range(size):
            drop, next_rank = span.highest - next_rank, ranks[at + 1]
            keys[unsigned(kept)] = drop << ROW_BITS | at
            kept += drop < span.width
    else:
        for at in range(size):
            drop = span.highest - ranks[at]
            if scratch.is_open[unsigned(drop >> (span.shift & 31))] and drop < span.width:
                keys[kept] = drop << ROW_BITS | at
                kept += 1
    if span.width > 1:
        keys = sort_keys(keys, kept, span.width - 1, scratch.spare, scratch.tally)
    keys[kept] = span.width << ROW_BITS
    return keys, kept


@helper
def copy_keys(root_keys: View, column: int, span: Span, keys: View) -> int:
    """As `order_rows`, for a root whose keys were sorted beforehand."""
    for at in range(root_keys.shape[1]):
        keys[at] = key = root_keys[column, at]
        if key >> ROW_BITS == span.width:
            return at
    return 0


@helper
def sort_keys(keys: View, size: int, span: int, spare: View, tally: View) -> View:
    """Sort by rank, one digit at a time from the lowest. Returns the array that holds them."""
    if size <= FEW_KEYS:
        for at in range(size):
            key, smaller = keys[at], 0
            for other in range(size):
                smaller += keys[other] < key
            spare[smaller] = key
        return spare

    bits = widest = 1
    while span >> bits:
        bits += 1
    while size >> widest and widest < MAX_DIGIT_BITS:  # about as many digit values as keys
        widest += 1
    passes = (bits + widest - 1) // widest
    width = (bits + passes - 1) // passes
    mask = (1 << width) - 1 & 2**MAX_DIGIT_BITS - 1
    for done in range(passes):
        shift = ROW_BITS + done * width
        clear(tally, mask + 1)
        next_digit = keys[0] >> shift & mask
        for at in range(size):
            digit, next_digit = next_digit, keys[at + 1] >> shift & mask
            tally[digit] += 1
        place = 0
        for digit in range(mask + 1):
            tally[digit], place = place, place + tally[digit]
        next_key = keys[0]
        for at in range(size):
            key, next_key = next_key, keys[at + 1]
            digit = key >> shift & mask
            place = tally[digit]
            tally[digit], spare[place] = place + 1, key
        keys, spare = spare, keys
    return keys


@helper
def ranks_differ(key: int, next_key: int) -> bool:
    return key >> ROW_BITS != next_key >> ROW_BITS
