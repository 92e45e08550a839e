"""Users' own tables: a file or a data frame -> a `Sheet` of typed columns -> `Rows` with roles."""

from wla.spreadsheet.column import Column
from wla.spreadsheet.formats import read_sheet
from wla.spreadsheet.kinds import Kind, kind_of, names_identifier
from wla.spreadsheet.notes import Note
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
    "kind_of",
    "names_identifier",
    "read_rows",
    "read_sheet",
    "several",
]
