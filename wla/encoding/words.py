"""A column of sentences becomes the TF-IDF weights of its words."""

from dataclasses import dataclass
from typing import Any

import numpy as np

from wla.encoding.treatment import Treatment
from wla.phrases import counted
from wla.spreadsheet import Column, Kind

# scikit-learn's words, and each character of the scripts that leave no space between words.
_UNSPACED = "\u0e00-\u0e7f\u3040-\u30ff\u3400-\u9fff"
_WORD = rf"[{_UNSPACED}]|[^\W{_UNSPACED}]{{2,}}"


@dataclass(frozen=True, kw_only=True)
class Words(Treatment):
    vectorizer: Any

    @classmethod
    def fit(cls, column: Column) -> Treatment:
        # An audit of a table needs none of scikit-learn, which takes a second to import.
        from sklearn.feature_extraction.text import TfidfVectorizer

        try:
            vectorizer = TfidfVectorizer(token_pattern=_WORD).fit(_sentences(column))
        except ValueError:  # There is no word of two letters.
            return Treatment(name=column.name, kind=Kind.WORDS, text="left out: it has no words")
        width = len(vectorizer.vocabulary_)
        return cls(
            name=column.name,
            kind=Kind.WORDS,
            text=f"sentences, as the TF-IDF weights of {counted(width, 'word')}",
            width=width,
            vectorizer=vectorizer,
        )

    def apply(self, column: Column) -> Any:
        return self.vectorizer.transform(_sentences(column))


def _sentences(column: Column) -> np.ndarray:
    return np.where(column.gaps, "", np.asarray(column.text))
