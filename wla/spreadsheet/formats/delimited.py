"""CSV and TSV text, with any common separator."""

import csv
import re
from collections.abc import Callable, Iterator, Set
from dataclasses import replace
from functools import cache, partial
from itertools import islice

import pyarrow as pa
import pyarrow.compute as pc

from wla.errors import InputError
from wla.progress import shown
from wla.spreadsheet.content import TEXT, content_of
from wla.spreadsheet.formats.grid import Grid
from wla.spreadsheet.formats.header import count_names
from wla.spreadsheet.formats.source import MOST_BYTES, MOST_LINE, SEPARATORS, TOP, check_size
from wla.spreadsheet.kinds import FEW
from wla.spreadsheet.notes import warn_of_rows
from wla.spreadsheet.numbers import all_numbers
from wla.spreadsheet.sheet import Source

_SAMPLE = 6_000  # Characters.
_BATCH = 1_000_000
_SEPARATORS = 12  # No text has so many in the right places by chance.


def read_delimited(source: Source, text: str, wanted: Set[str]) -> Grid:
    """The rows of `text`, whose header holds the `wanted` names."""
    if declared := re.match(r'"?sep=(.)"?\n', text, re.IGNORECASE):
        separator, text = declared[1], text[declared.end() - 1 :]
    else:
        separator = _separator(text, wanted)
    doubts: dict[int, str] = {}
    try:
        if '"' in text or separator == " ":
            rows = _parsed(source, text, separator, doubts)
        else:
            rows = _split(text, separator)
    except csv.Error as error:
        if separator != "\t":
            raise InputError(f"{source.name}, {error}") from None
        rows = _split(text, separator)  # Most programs that write tabs do not quote.
    lengths = pc.list_value_length(rows).to_numpy()
    grid = Grid.of(source, content_of(rows.flatten()), lengths, separator, text.startswith('"'))
    warning = "Read as one row, though stray quotation marks may have joined several: {}."
    return replace(grid, notes=warn_of_rows(warning, doubts))


def _separator(text: str, wanted: Set[str]) -> str:
    """The one that sets a `wanted` name apart. Where that leaves a choice, CleverCSV makes it.

    By itself, CleverCSV would split a tab-separated `Lee, Ann` at the comma.
    """
    lines = [line for line in text[:MOST_LINE].split("\n", TOP)[:TOP] if line]

    def frees_a_name(mark: str) -> bool:
        rows = (re.findall(rf' *"([^"]*)"|([^{mark}]+)', line) for line in lines if mark in line)
        return any(count_names(list(map("".join, row)), wanted) for row in rows if len(row) > 1)

    marks = list(SEPARATORS.strip(" "))
    if len(named := [mark for mark in marks if wanted and frees_a_name(mark)]) == 1:
        return named[0]
    # Sentences hold spaces too, so a space must free a name, or split all lines alike.
    widths = [len(re.findall(r'"[^"]*"|\S+', line)) for line in lines] or [0]
    spaced = (wanted and frees_a_name(" ")) or max(widths) - min(widths) <= 1
    in_all = [mark for mark in marks if all(mark in line for line in lines)]
    marks = named or in_all or (list(SEPARATORS) if spaced else marks)
    from clevercsv import Detector  # It takes longer to import than most tables take to read.

    sample = "\n".join(line[: _SAMPLE // 5] for line in lines)[:_SAMPLE].replace("\0", "")
    dialect = Detector().detect(sample, delimiters=marks)
    return (dialect and dialect.delimiter) or marks[0]


def _split(text: str, separator: str) -> pa.Array:
    """Each line's cells, where a quotation mark is a character like any other."""
    lines = pc.split_pattern(pa.array([text.removesuffix("\n")], TEXT), "\n").flatten()
    if '"' in text:  # A cell may still be quoted as a whole. Twice, since neighbours share a tab.
        for _ in range(2):
            lines = pc.replace_substring_regex(lines, r'(^|\t)"([^"\t]*)"(\t|$)', r"\1\2\3")
    return pc.split_pattern(lines, separator)


def _parsed(source: Source, text: str, separator: str, doubts: dict[int, str]) -> pa.Array:
    """Each record's cells. Unlike pandas and Arrow, `csv` leaves uneven rows as they are."""
    records, size = _records(text, separator, doubts), 1 + _BATCH * text.count("\n") // len(text)
    batches, count = [], 0
    limit = csv.field_size_limit(MOST_BYTES)
    try:
        while batch := list(islice(records, size)):
            count += len(batch)
            check_size(source.name, count - TOP, max(map(len, batch)))
            batches.append(pa.array(batch, pa.list_(TEXT)))
    finally:
        csv.field_size_limit(limit)  # It holds for the whole process.
    return pa.concat_arrays(batches)


def _records(text: str, separator: str, doubts: dict[int, str]) -> Iterator[list[str]]:
    """Adds to `doubts` the rows that could as well be several unlabelled ones."""
    # Strict parsing finds a quote left open, which would swallow rows. It also objects to
    # spaces after a closing quote, which are harmless.
    if separator != " " and '" ' in text:
        text = re.sub(rf'(?<!")" +(?=[{re.escape(separator)}\n]|$)', '"', text)
    lines = (line[0] for line in re.finditer(".*\n|.+", text))
    reader = csv.reader(lines, delimiter=separator, skipinitialspace=True, strict=True)
    suspects, number, line, width = [], 0, 0, 0
    plain: list[list[str]] = []  # The first rows, and the latest one with a blank.
    try:
        for cells in shown(reader, "Reading rows"):
            if reader.line_num > line + 1 and (spilt := _spilt(cells, separator, width)):
                suspects.append((number + 1, f"lines {line + 1} to {reader.line_num}", spilt))
            elif len(cells) == width and (len(plain) < TOP or not all(cells)):
                plain[TOP:] = [cells]
            number, line, width = number + 1, reader.line_num, len(cells) or width
            yield cells or [""]
    except csv.Error as error:
        raise _misquoted(number + 1, error) from None
    # Among many quoted texts, a short one may have a row's commas or spaces on each line by chance.
    by_chance = separator in ", " and text.count(f'{separator}"') + text.count('\n"') > 2
    doubts.update(dict.fromkeys(_doubted(suspects, plain, width, by_chance), ""))


def _doubted(
    suspects: list[tuple[int, str, list[tuple[int, str]]]],
    plain: list[list[str]],
    width: int,
    by_chance: bool,
) -> Iterator[int]:
    """The numbers of the `suspects` that could be several rows. One that surely is gets refused."""
    fitting = cache(lambda j: _fitting({row[j] for row in plain if j < len(row)}))
    for number, place, spilt in suspects:
        fits, filled = all(fitting(j)(cell) for j, cell in spilt), [c for _, c in spilt if c]
        plainly = len(filled) > 1 or (filled and not all_numbers(filled))
        if not by_chance or len(spilt) + width > _SEPARATORS or (fits and plainly):
            raise _misquoted(number, f"{place} would be one row")
        if fits:
            yield number


def _misquoted(row: int, cause: object) -> csv.Error:
    return csv.Error(f"row {row}: a quotation mark is out of place or never closed ({cause})")


def _spilt(cells: list[str], separator: str, width: int) -> list[tuple[int, str]]:
    """If each line of a record is a whole row: what its long text holds for the other columns."""
    rows = [line.split(separator) for line in separator.join(cells).split("\n") if line]
    if set(map(len, rows)) != {width}:
        return []
    own = max(range(len(cells)), key=lambda j: "\n" in cells[j])
    flat = [(j, cell.strip()) for row in rows for j, cell in enumerate(row)]
    return [(j, cell) for j, cell in flat[own : own + len(flat) - width] if j != own]


def _fitting(column: set[str]) -> Callable[[str], bool]:
    """Whether a cell is among a column's values or, if those are many, differs only in digits."""
    outline = str if len(column) <= FEW else partial(re.sub, r"-?\d+(\.\d+)?", "0")
    outlines = set(map(outline, column))
    return lambda cell: outline(cell) in outlines
