"""Users' own tables: a file or a data frame -> a `Sheet` of typed columns -> `Rows` with roles."""

from wla.spreadsheet.column import Column
from wla.spreadsheet.formats import read_sheet
from wla.spreadsheet.kinds import Kind, kind_of, names_identifier
from wla.spreadsheet.notes import Note, counted, escaped, listed, quoted
from wla.spreadsheet.reading import Reading, several
from wla.spreadsheet.rows import Rows, read_rows
from wla.spreadsheet.sheet import Sheet, Source

__all__ = [
    "Column",
    "Kind",
    "Note",
    "Reading",
    "Rows",
    "Sheet",
    "Source",
    "counted",
    "escaped",
    "kind_of",
    "listed",
    "names_identifier",
    "quoted",
    "read_rows",
    "read_sheet",
    "several",
]
