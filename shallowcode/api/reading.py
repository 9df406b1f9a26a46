"""Reading notes and corpora."""

from collections import Counter
from collections.abc import Collection, Iterable, Iterator
from itertools import chain
from pathlib import Path

from shallowcode.errors import ShallowcodeError
from shallowcode.formats.corpora import check, read_labelled
from shallowcode.formats.notes import files_of, read_file, read_standard_input
from shallowcode.records import Note

# A path, or paths and labelled notes in any mix.
Corpus = str | Path | Iterable[str | Path | Note]


def read_notes(*inputs: str | Path) -> Iterator[Note]:
    """The notes in text files, folders and JSON Lines files, lazily. `-` is standard input.

    A missing input raises at once. A note that cannot be read comes with an `error`.
    A text file's id is its name without the extension or, where files share that, its path.
    """
    files = [file for source in inputs for file in ([None] if source == "-" else files_of(source))]
    uses = Counter(name for name, _ in set(filter(None, files)))

    def read(name: str, path: Path) -> Iterator[Note]:
        return read_file(name if uses[name] == 1 else path.as_posix(), path)

    return chain.from_iterable(read(*file) if file else read_standard_input() for file in files)


def read_corpus(path: str | Path, *, types: Collection[str] | None = None) -> list[Note]:
    """The notes of JSON Lines, PubTator, a BioCreative VIII table or a CodiEsp split, with their labels.

    `types` names the PubTator entity types to keep; by default, all but chemicals.
    """
    return read_labelled(Path(path), types)


def gather(corpus: Corpus, types: Collection[str] | None) -> tuple[list[Note], list[str]]:
    """A corpus's notes, some of which must be labelled, and the names of its files."""
    notes: list[Note] = []
    paths: list[str] = []
    for part in [corpus] if isinstance(corpus, str | Path) else corpus:
        if isinstance(part, Note):
            check(part, "the corpus")
            notes.append(part)
        else:
            notes += read_corpus(part, types=types)
            paths.append(str(part))
    if not any(note.facts or note.codes for note in notes):
        hint = f" of the types {', '.join(types)}" if types else ""
        raise ShallowcodeError(f"{', '.join(paths) or 'the corpus'}: holds no labels{hint}")
    return notes, paths
