from itertools import accumulate

from shallowcode.text.document import Document


def mention(marked):
    """The document, and the spans between the asterisks."""
    ends = list(accumulate(map(len, marked.split("*"))))
    return Document(marked.replace("*", "")), list(zip(ends[:-1:2], ends[1::2], strict=True))
