"""Find a leaf's best split from its histogram.

Rows with gradients that sum to G, and hessians to H, do best with the value −G / (H + λ), which
lowers their cost by half of G² / (H + λ). A split gains that of its two sides, less that of the
whole. One side is the first few of a column's bins, in some order:

    numbers      upwards from bin 1, and again with the gaps in front
    a category   by G / H, which holds the best of all subsets (Fisher, 1958), from either end

Levels with too few rows to rank stay out of that side. Among the subsets of many levels some look
good by chance, so a category's gain may be discounted.
"""

from mlcli.algorithms.boosting.growth.state import (
    COLUMN,
    SLOT,
    STAYING,
    G,
    H,
    Leaves,
    N,
    Rules,
    Table,
    scramble,
)
from mlcli.algorithms.boosting.packed import SET_BYTES
from mlcli.algorithms.trees.growth.state import ROUNDING, unsigned
from mlcli.core.compiled import helper

LEAST_HESSIAN = 1e-3  # on each side, or a step could be of any size
LEVEL_ROWS = 10  # the fewest that rank a level, and as many imagined ones that pull it to 0


@helper
def find_split(
    table: Table, rules: Rules, leaves: Leaves, leaf: int, unit: float, seed: int
) -> None:
    """Record the best split among a random choice of the columns. `unit` is that of H."""
    histograms, facts = leaves.histograms, leaves.facts
    slot, columns, wanted = unsigned(facts[leaf, SLOT]), len(table.is_category), rules.columns_tried
    best = 0.0
    for column in range(columns):
        draw = scramble(seed + column)
        if draw * (columns - column) >> 32 >= wanted:
            continue
        wanted -= 1
        first, is_category = unsigned(table.starts[column]), table.is_category[column] & 1
        bins = table.starts[column + 1] - first
        has_gaps = histograms[slot, N, first] > 0
        if is_category:
            bins = _rank_levels(leaves, leaf, first, bins)
        for turn in range(2 if is_category or has_gaps else 1):
            start, step, length = 1 - turn, 1, bins - 1 + turn
            if is_category:
                start, step, length = turn * (bins - 1), 1 - 2 * turn, (bins + 1) // 2 - turn
            draw = scramble(draw)
            gain, taken = _scan(
                rules, leaves, leaf, unit, first, is_category, start, step, length, draw
            )
            if is_category and bins > 2:
                gain *= (2 / bins) ** rules.level_discount
            if gain > best:
                best, facts[leaf, COLUMN] = gain, column
                _record(leaves, leaf, first, is_category, start, step, taken)
                # Gaps that these rows lack go with the most rows.
                if not has_gaps and 2 * facts[leaf, STAYING + N] > facts[leaf, N]:
                    leaves.staying[leaf, 0] |= 1
    leaves.gains[leaf] = best


@helper
def _rank_levels(leaves: Leaves, leaf: int, first: int, bins: int) -> int:
    """An insertion sort of the levels that have rows enough. Returns their number."""
    histograms, ranked, ratios = leaves.histograms, leaves.ranked, leaves.ratios
    slot, count = unsigned(leaves.facts[leaf, SLOT]), 0
    prior = LEVEL_ROWS * (leaves.facts[leaf, H] + 1) / leaves.facts[leaf, N]
    for own in range(bins):
        if histograms[slot, N, first + own] >= LEVEL_ROWS:
            ratio = histograms[slot, G, first + own] / (histograms[slot, H, first + own] + prior)
            at, count = count, count + 1
            while at > 0 and ratios[at - 1] > ratio:
                ratios[at], ranked[1, at] = ratios[at - 1], ranked[1, at - 1]
                at -= 1
            ratios[at], ranked[1, at] = ratio, own
    return count


@helper
def _scan(
    rules: Rules,
    leaves: Leaves,
    leaf: int,
    unit: float,
    first: int,
    ranking: int,
    start: int,
    step: int,
    length: int,
    draw: int,
) -> tuple[float, int]:
    """The best gain from taking up to `length` ranked bins, and how many to take."""
    histograms, ranked, facts = leaves.histograms, leaves.ranked, leaves.facts
    slot, fewest = unsigned(facts[leaf, SLOT]), rules.min_samples_leaf
    most, low = facts[leaf, N] - fewest, 0
    if draw < rules.random_cuts * 2**32:  # one of the places at which both sides have rows enough
        high = rows = 0
        for at in range(length):
            rows += histograms[slot, N, first + ranked[ranking, unsigned(start + step * at)]]
            low, high = low + (rows < fewest), high + (rows <= most)
        low += scramble(draw) * max(high - low, 0) >> 32
        length = min(low + 1, high)

    penalty = rules.l2_regularization / unit
    least = penalty + LEAST_HESSIAN / unit
    all_g, all_h = float(facts[leaf, G]), facts[leaf, H] + 2 * penalty
    best = whole = all_g * all_g / (all_h - penalty + 1e-300)
    taken = sum_g = sum_h = rows = 0
    for at in range(length):
        place = first + ranked[ranking, unsigned(start + step * at)]
        sum_g, sum_h = sum_g + histograms[slot, G, place], sum_h + histograms[slot, H, place]
        rows += histograms[slot, N, place]
        if at >= low:
            g, h = float(sum_g), sum_h + penalty
            other_g, other_h = all_g - g, all_h - h
            both = g * g * other_h + other_g * other_g * h  # over h · other_h, to spare a division
            if both > best * h * other_h and fewest <= rows <= most and min(h, other_h) >= least:
                best, taken = both / (h * other_h) * (1 + ROUNDING), at + 1
    return best - whole, taken


@helper
def _record(
    leaves: Leaves, leaf: int, first: int, ranking: int, start: int, step: int, taken: int
) -> None:
    histograms, slot = leaves.histograms, unsigned(leaves.facts[leaf, SLOT])
    for byte in range(SET_BYTES):
        leaves.staying[leaf, byte] = 0
    g = h = rows = 0
    for at in range(taken):
        own = leaves.ranked[ranking, unsigned(start + step * at)] & 255
        leaves.staying[leaf, own >> 3] |= 1 << (own & 7)
        g, h = g + histograms[slot, G, first + own], h + histograms[slot, H, first + own]
        rows += histograms[slot, N, first + own]
    facts = leaves.facts
    facts[leaf, STAYING + G], facts[leaf, STAYING + H], facts[leaf, STAYING + N] = g, h, rows
