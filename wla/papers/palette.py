"""One colour and marker for each filter, the same in every figure."""

import zlib
from typing import NamedTuple

from wla.render.style import COLOURS

BLUE, VERMILION, GREEN, ORANGE, PURPLE, SKY, GREY, BLACK = COLOURS


class Look(NamedTuple):
    color: str
    marker: str


# Those most often drawn together get the eight colours that are easiest to tell apart. The rest
# are from Paul Tol's schemes, which are also made for colour-blind readers.
_LOOKS = {
    "auto": Look(BLUE, "o"),
    "holdout": Look(ORANGE, "s"),
    "sampled": Look(GREEN, "D"),
    "loo": Look(PURPLE, "^"),
    "double": Look("#332288", "v"),
    "complete": Look(SKY, "P"),
    "cv": Look(VERMILION, "X"),
    "limit": Look(BLACK, "d"),
    "progressive": Look("#882255", ">"),
    "centred": Look("#44AA99", "<"),
    "cells": Look("#999933", "h"),
    "caused": Look("#CC6677", "p"),
    "blocks": Look("#117733", "*"),
    "pairs": Look("#AA4499", "H"),
    "random": Look("#DDCC77", "8"),
    "svm": Look("#663333", "X"),
}
_SPARE = ("#EE3377", "#225555", "#EE7733", "#666633", "#6699CC")


def look_of(filter: str) -> Look:
    """A user's filter gets a spare colour, chosen by its name so that it keeps it."""
    if filter in _LOOKS:
        return _LOOKS[filter]
    colour, marker = divmod(zlib.crc32(filter.encode()) % (3 * len(_SPARE)), 3)
    return Look(_SPARE[colour], "osD"[marker])
