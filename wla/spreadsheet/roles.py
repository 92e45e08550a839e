"""Which column is the label, which holds predictions, and which are inputs."""

from dataclasses import dataclass
from typing import Any

import numpy as np

from wla.errors import InputError, option
from wla.phrases import counted, listed, quoted
from wla.spreadsheet.column import Column
from wla.spreadsheet.content import filled
from wla.spreadsheet.kinds import names_identifier
from wla.spreadsheet.notes import Note, warn_of_rows
from wla.spreadsheet.reading import Name, several
from wla.spreadsheet.sheet import Sheet, check_flat


@dataclass(frozen=True)
class Roles:
    sheet: Sheet  # Without the rows that have no input, unless this is an audit.
    label: Column
    model: Column | None
    inputs: list[Column]
    ignored: list[Column]
    notes: list[Note]

    @classmethod
    def of(
        cls,
        sheet: Sheet,
        label: Name | None,
        predictions: Name | None,
        audit: Name | None,
        ignore: Any,
    ) -> "Roles":
        used = sheet.in_use()
        last = sheet.columns.index(used[-1]) + 1
        target = sheet.find(used[-1].name or last if label is None else label, option("label"))
        role, name = ("predictions", predictions) if audit is None else ("audit", audit)
        model = None if name is None else sheet.find(name, option(role))
        if model is target:
            raise InputError(f"{option(role)} must name another column than {option('label')}")
        unwanted = {sheet.require(name, option("ignore")) for name in several(ignore, sheet.names)}
        others = [column for column in used if column not in (target, model)]
        ignored = [column for column in others if column in unwanted]
        inputs = [column for column in others if column not in unwanted and not column.partial]
        if audit is not None:  # It trains nothing, so no input can spoil it.
            return cls(sheet, target, model, inputs, ignored, _passed_over(sheet, inputs + ignored))

        unmatched = [column for column in others if column.partial and column not in unwanted]
        for column in unmatched:
            if filled(column.content)[~sheet.second].any() and not names_identifier(column.name):
                raise InputError(
                    f"{sheet.sources[1].name} has no column {quoted(column.name)}, which "
                    f"{sheet.name} has; add it, or use {option('ignore')}"
                )
        if not inputs:
            raise InputError(
                f"{sheet.name} has no column left to predict {quoted(target.name)} from"
            )
        if (fewer := _without_empty_rows(sheet, inputs, ignored)) is not sheet:
            return cls.of(fewer, label, predictions, audit, ignore)
        for column in inputs:
            check_flat(column)
            if column.doubt:
                raise InputError(column.doubt)
        lone = listed([column.name for column in unmatched])
        note = Note(f"Left out, as only one of the two tables has them: {lone}.", warning=True)
        return cls(sheet, target, model, inputs, ignored, [note] if lone else [])


def _passed_over(sheet: Sheet, others: list[Column]) -> list[Note]:
    """In a file, a row with neither a prediction nor a label may look like a blank line."""
    if any(filled(column.content).all() for column in others):
        return []
    return warn_of_rows(
        "Passed over, though one may be a row with no prediction: {}. To have such rows counted, "
        "add a column that names each row.",
        dict.fromkeys(sheet.blank, ""),
    )


def _without_empty_rows(sheet: Sheet, inputs: list[Column], ignored: list[Column]) -> Sheet:
    """The rows that have some input.

    A working row with no input looks like a blank line and is lost. Labelled ones must go the same
    way, or the working rows would be no random draw from the same source.
    """
    # A row is not kept by a column that one of two tables may lack, or that came with the labels.
    if len(sheet.sources) > 1:
        columns = [column for column in inputs if column.name]
    else:
        columns = inputs + [column for column in ignored if filled(column.content).all()]
    present = np.zeros(len(sheet), bool)
    for column in columns:
        present |= filled(column.content)
    if present.all() or not present.any():
        return sheet
    text = (
        f"Left out {counted(int(np.sum(~present)), 'row')} whose inputs are all blank, from row "
        f"{sheet.numbers[present.argmin()]} on, since an unlabelled row like that looks like a "
        "blank line. To keep such rows, add a column that names each row."
    )
    return sheet.only(present, [Note(text, warning=True)])
