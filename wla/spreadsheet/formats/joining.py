"""Put a table of working rows below a labelled one, matching their columns by name."""

from dataclasses import replace

import numpy as np
import pyarrow as pa

from wla.errors import InputError
from wla.phrases import quoted
from wla.spreadsheet.cells import finder
from wla.spreadsheet.column import Column
from wla.spreadsheet.content import content_of
from wla.spreadsheet.sheet import Sheet


def joined(own: Sheet, other: Sheet, unheaded: str | None) -> Sheet:
    """One table with the named columns of both.

    Tables without a header give the label's number as `unheaded`, since the `other` may lack it.
    """
    ours, theirs = own.names, other.names
    if unheaded is not None and len(theirs) == len(ours) - 1:
        theirs = [name for name in ours if name != (unheaded or ours[-1])]
    in_ours, in_theirs, columns = finder(ours), finder(theirs), []
    for upper in own.columns:
        name = upper.name
        if len(found := in_theirs(name) if name else []) > 1:
            raise InputError(f"{other.name} has two columns called {quoted(name)}; rename one")
        columns.append(upper.above(other.columns[found[0]] if found else _absent(upper, other)))
    for name, lower in zip(theirs, other.columns, strict=True):
        if name and not in_ours(name):
            columns.append(_absent(lower, own).above(lower))
    second = np.repeat([False, True], [len(own), len(other)])
    return replace(
        own,
        sources=own.sources + other.sources,
        columns=columns,
        numbers=np.concatenate([own.numbers, other.numbers]),
        second=second,
        drawn=np.zeros_like(second),
        notes=own.notes + other.notes,
    )


def _absent(column: Column, sheet: Sheet) -> Column:
    """Blanks, in place of a `column` that the `sheet` lacks."""
    blanks = content_of(pa.nulls(len(sheet), column.content.type))
    return replace(Column.of(column.name, blanks), partial=bool(column.name))
