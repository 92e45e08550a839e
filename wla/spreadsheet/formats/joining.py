"""Put the rows of a second table, of working rows, below those of the first."""

from collections import defaultdict
from dataclasses import replace

import numpy as np
import pyarrow as pa

from wla.errors import InputError
from wla.spreadsheet.cells import fold_name
from wla.spreadsheet.content import Content, content_of, stacked
from wla.spreadsheet.formats.raw import RawSheet
from wla.spreadsheet.notes import quoted


def joined(own: RawSheet, other: RawSheet, unheaded: str | None) -> tuple[RawSheet, set[int]]:
    """One table with the named columns of both, and the positions of those that only one has.

    Tables without a header give the label's number as `unheaded`, since the `other` may lack it.
    """
    theirs = other.names
    if unheaded is not None and len(theirs) == len(own.names) - 1:
        theirs = [name for name in own.names if name != (unheaded or own.names[-1])]
    places = defaultdict(list)
    for j, name in enumerate(theirs):
        places[fold_name(name)].append(j)

    contents, partial = [], set()
    for j, (name, upper) in enumerate(zip(own.names, own.contents, strict=True)):
        alike = places[fold_name(name)] if name else []
        found = [k for k in alike if theirs[k] == name] or alike
        if len(found) > 1:
            raise InputError(
                f"{other.source.name} has two columns called {quoted(name)}; rename one"
            )
        lower = other.contents[found[0]] if found else _blank(upper, len(other.numbers))
        contents.append(stacked(upper, lower))
        if name and not found:
            partial.add(j)
    names, ours = list(own.names), set(map(fold_name, own.names))
    for name, lower in zip(theirs, other.contents, strict=True):
        if name and fold_name(name) not in ours:
            partial.add(len(names))
            names.append(name)
            contents.append(stacked(_blank(lower, len(own.numbers)), lower))
    return replace(
        own,
        names=names,
        contents=contents,
        numbers=np.concatenate([own.numbers, other.numbers]),
        notes=own.notes + other.notes,
        doubted=own.doubted + [len(own.numbers) + i for i in other.doubted],
    ), partial


def _blank(like: Content, size: int) -> Content:
    return content_of(pa.nulls(size, like.type))
