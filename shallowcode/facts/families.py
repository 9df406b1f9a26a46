"""The families of the classifiers' features. A model may be trained without some of them."""

from collections.abc import Collection

from shallowcode.learn.table import Table

FAMILIES = (
    "unigram",
    "bigram",
    "trigram",
    "edit",
    "synonym",
    "lexical",
    "context",
    "pos",
    "alignment",
    "prior",
    "section",
    "concept",
    "note",
    "overlap",
    "hierarchy",
)


def only(table: Table, families: Collection[str]) -> Table:
    """Without the features of the families that are not named."""
    return table.without([family for family in FAMILIES if family not in families])
