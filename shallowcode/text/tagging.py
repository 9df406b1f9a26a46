"""Parts of speech from a spaCy pipeline, for models that were trained with one."""

from collections.abc import Sequence

from shallowcode.errors import ShallowcodeError
from shallowcode.text.passages import Passage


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

    def tags(self, texts: Sequence[str], passages: Sequence[Passage]) -> list[str]:
        """One tag a token, for all passages in turn. `texts` holds each passage's note."""
        from spacy.tokens import Doc

        docs = (
            Doc(self._nlp.vocab, words=[t.word.form if t.expanded else text[t.start : t.end] for t in passage.tokens])
            for text, passage in zip(texts, passages, strict=True)
        )
        return [token.tag_ or token.pos_ for doc in self._nlp.pipe(docs) for token in doc]
