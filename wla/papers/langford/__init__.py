"""The decision-tree experiment of Langford (2002)."""
