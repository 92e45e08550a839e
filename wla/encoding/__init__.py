"""From a table's columns to coordinates, without labels.

Every choice here depends only on the multiset of a column's cells: never on the order of the
rows, and never on which of them are labelled. The bound's validity rests on that.
"""

from wla.encoding.encoder import Encoder
from wla.encoding.treatment import Treatment

__all__ = ["Encoder", "Treatment"]
