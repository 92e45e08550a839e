"""What the tests ask of a table that has been read."""

from wla.encoding import Encoder


def encoder(rows):
    return Encoder.fit(rows.columns, keep=rows.kept)


def coordinates(rows):
    return encoder(rows).transform(rows.columns)


def treatments(rows):
    return {each.name: each for each in encoder(rows).treatments}


def warnings(rows):
    return [str(note) for note in rows.notes + encoder(rows).notes if note.warning]
