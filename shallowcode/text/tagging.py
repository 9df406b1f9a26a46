"""Parts of speech from a spaCy pipeline, for models that were trained with one."""

from collections.abc import Iterable

from shallowcode.errors import ShallowcodeError


class Tagger:
    def __init__(self, pipeline: str) -> None:
        import spacy

        try:
            self._nlp = spacy.load(pipeline, exclude=["parser", "ner", "lemmatizer", "senter"])
        except (OSError, ValueError):
            raise ShallowcodeError(
                f"{pipeline}: no such spaCy pipeline; install it, for example with "
                "`python -m spacy download en_core_web_sm`"
            ) from None

    def tags(self, passages: Iterable[list[str]]) -> list[str]:
        """One tag a word, for all passages in turn."""
        from spacy.tokens import Doc

        docs = (Doc(self._nlp.vocab, words=words) for words in passages)
        return [token.tag_ or token.pos_ for doc in self._nlp.pipe(docs) for token in doc]
