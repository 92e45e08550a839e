"""A column's cells as they came: an Arrow array of text, or of numbers that came typed.

Text is trimmed, and "" where it is blank. Numbers are int64 or float64, and null where blank.
"""

import re
from collections.abc import Iterable, Sequence
from typing import Any, TypeAlias

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from wla.spreadsheet.cells import as_cell

Content: TypeAlias = pa.Array
TEXT = pa.large_string()
NESTED = "[several values]"  # Stands for every cell of a column of lists or records.
_PADDING = "".join(filter(str.isspace, map(chr, range(0x3001)))) + "\x00\x1a\u200b\ufeff"


def content_of(values: pa.Array | Sequence[Any]) -> Content:
    """Python's values, or an Arrow array of any type."""
    if not isinstance(values, pa.Array):
        return _from_python([None if isinstance(v, str) and not v else v for v in values])
    kind, types = values.type, pa.types
    if types.is_dictionary(kind):
        return content_of(values.dictionary_decode())
    if types.is_nested(kind):
        return repeated(NESTED, len(values))
    if types.is_floating(kind):
        # Through the decimals that it shows: widened as it is, 0.1 would be 0.10000000149.
        numbers = (values.cast(TEXT) if kind == pa.float32() else values).cast(pa.float64())
        return pc.if_else(pc.is_nan(numbers), None, numbers)
    if types.is_integer(kind) and kind != pa.uint64():
        return values.cast(pa.int64())
    if kind in (pa.string(), TEXT, pa.string_view()) or types.is_timestamp(kind):
        return pc.utf8_trim(values.cast(TEXT).fill_null(""), _PADDING)
    return content_of(values.to_pylist())


def _from_python(values: list[Any]) -> Content:
    kinds = set(map(type, values)) - {type(None)}
    if any(issubclass(kind, list | tuple | dict | set | np.ndarray) for kind in kinds):
        return repeated(NESTED, len(values))
    if kinds <= {int, float} and all(abs(v) < 2**53 for v in values if type(v) is int):
        return content_of(pa.array(values, pa.float64()))
    # Half of a surrogate pair, as in a text that was cut short, has no UTF-8.
    return content_of(pa.array((_as_written(v).encode(errors="replace") for v in values), TEXT))


def _as_written(value: Any) -> str:
    """Among text, a number gains a zero if it could be taken for thousands, as 1.234 could."""
    cell = as_cell(value)
    return cell if isinstance(value, str) else re.sub(r"^-?\d+\.\d{3}$", r"\g<0>0", cell)


def repeated(cell: str, count: int) -> Content:
    return pa.repeat(pa.scalar(cell, TEXT), count)


def is_text(content: Content) -> bool:
    return content.type == TEXT


def is_nested(content: Content) -> bool:
    return content[:1].to_pylist() == [NESTED]


def as_text(content: Content) -> Content:
    """The cells as the user sees them."""
    if content.type != pa.float64():
        return content if is_text(content) else content.cast(TEXT).fill_null("")
    coded = content.dictionary_encode(null_encoding="encode")
    return pa.array(map(as_cell, coded.dictionary.to_pylist()), TEXT).take(coded.indices)


def texts(content: Content) -> list[str]:
    cells = content.to_pylist()
    return cells if is_text(content) else list(map(as_cell, cells))


def stacked(upper: Content, lower: Content) -> Content:
    if upper.type == lower.type:
        return pa.concat_arrays([upper, lower])
    return pa.concat_arrays([as_text(upper), as_text(lower)])


def filled(content: Content) -> np.ndarray:
    if is_text(content):
        return pc.binary_length(content).to_numpy() > 0
    return np.asarray(content.is_valid())


def among(text: Content, cells: Iterable[str]) -> np.ndarray:
    """Whether each cell is one of these, in either case."""
    lower = pa.array([cell.lower() for cell in cells], TEXT)
    return np.asarray(pc.is_in(pc.utf8_lower(text), lower))


def matching(text: Content, pattern: str) -> np.ndarray:
    """Whether the whole of each cell matches `pattern`, in RE2's syntax and in either case."""
    return np.asarray(pc.match_substring_regex(text, f"(?is)^(?:{pattern})$"))
