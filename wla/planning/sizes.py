"""The numbers of labels that a plan shows, and those among which it seeks its answer."""

from collections.abc import Callable, Sequence

from wla.progress import shown

MOST_LABELS, MOST_ROWS = 10**6, 10**7  # The limits of t and w.
SHOWN_REACH, SOUGHT_REACH = 10, 100  # Times today's labels.

_REHEARSED = (5, 10, 20, 30, 50, 75, 100, 150, 200, 300, 500, 1000, 2000)
_SHOWN = (10, 20, 30, 50)
_SOUGHT = (10, 11, 12, 14, 16, 18, 20, 22, 25, 28, 30, 35, 40, 45, 50, 55, 60, 70, 80, 90)
_STRIDE = 4


def rehearsed(most: int, *, few: bool) -> list[int]:
    """Sizes up to `most`. There are `few` if each costs several fits."""
    if most < 2:
        return []
    most = min(most, _REHEARSED[-1])
    sizes = [*(t for t in _REHEARSED if 1.1 * t < most), most]
    return [t for t in sizes[::-2][:3][::-1] if t >= min(most, 20)] if few else sizes


def extrapolated(today: int, above: int) -> list[int]:
    """Today's size, and round ones from half of it upwards."""
    sizes = _round(_SHOWN, max(today / 2, 1.1 * above), min(SHOWN_REACH * today, MOST_LABELS))
    return sorted({today, *(t for t in sizes if not today / 1.2 < t < 1.2 * today)})


def audited(today: int, most: int) -> list[int]:
    """Up to eight round sizes, none of which checks nearly all of the `most` rows that it could."""
    reach = min(max(SHOWN_REACH * today, 1000), 0.8 * most)
    return _round(_SHOWN, 1, reach)[-8:] or [1]


def sought(least: int, most: int) -> list[int]:
    return sorted({least, *_round(_SOUGHT, least, most)})


def first(sizes: Sequence[int], suffices: Callable[[int], bool]) -> int | None:
    """The first size that suffices, in strides. No bisection: checking more rows in an audit leaves
    fewer, on which the rate is less certain, so the largest sizes can fail where others do not."""
    starts = range(0, len(sizes), _STRIDE)
    for start in shown(starts, "Seeking the target", len(starts)):
        stride = sizes[start : start + _STRIDE]
        if suffices(stride[-1]):
            return next(filter(suffices, stride))
    return None


def _round(leading: Sequence[int], least: float, most: float) -> list[int]:
    sizes = {digits * 10**power // 10 for power in range(7) for digits in leading}
    return sorted(t for t in sizes if least <= t <= most)
