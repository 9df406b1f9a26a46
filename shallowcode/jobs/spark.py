"""Notes and their results as Spark's rows, which cross to Python in Arrow batches."""

from collections.abc import Collection, Iterable, Iterator

import pyarrow
from pyspark.sql import Column, DataFrame, functions
from pyspark.sql.pandas.types import from_arrow_schema
from pyspark.sql.types import BinaryType, DoubleType, FloatType, StringType

from shallowcode.coder.coder import Coder, batches
from shallowcode.errors import ShallowcodeError
from shallowcode.jobs.coding import code_each
from shallowcode.notes.columns import (
    KEEP_ALL,
    called,
    id_and_text,
    is_kept,
    line_column,
    role_of,
    steers,
    with_kept_columns,
)
from shallowcode.notes.options import Reading
from shallowcode.notes.pieces import whole_note
from shallowcode.records import Note

_SOURCE = "the DataFrame"
_TEXT = pyarrow.string()
_SPAN = pyarrow.list_(pyarrow.int32())
_NAMES = pyarrow.map_(_TEXT, _TEXT)
_CONCEPT = {"code": _TEXT, "system": _TEXT, "name": _TEXT}
_WORDS = {"spans": pyarrow.list_(_SPAN), "text": _TEXT}
_FACT = {
    **_CONCEPT,
    "type": _TEXT,
    **_WORDS,
    **{"sentence": _SPAN, "section": _TEXT, "score": pyarrow.float64()},
    **{"status": _TEXT, "subject": _TEXT, "historical": pyarrow.bool_()},
}
_FLAG = {"kind": _TEXT, "message": _TEXT, "guideline": _TEXT, "codes": pyarrow.list_(_TEXT)}
_CODE = {
    **_CONCEPT,
    "score": pyarrow.float64(),
    "evidence": pyarrow.list_(pyarrow.struct({"fact": pyarrow.int32(), **_WORDS})),
    "flags": pyarrow.list_(pyarrow.struct(_FLAG)),
    "sequence": pyarrow.int32(),
}
# The record of `CodedNote.to_dict`.
_RECORD = pyarrow.schema(
    {
        "id": _TEXT,
        "meta": _NAMES,
        "model": pyarrow.struct({"name": _TEXT, "version": _TEXT, "terminologies": _NAMES}),
        "facts": pyarrow.list_(pyarrow.struct(_FACT)),
        "codes": pyarrow.list_(pyarrow.struct(_CODE)),
        "error": _TEXT,
        "text": _TEXT,
        "kind": _TEXT,
        "setting": _TEXT,
    }
)
SCHEMA = from_arrow_schema(_RECORD)


def note_rows(frame: DataFrame, reading: Reading) -> DataFrame:
    """The columns `id` and `pieces`, each with a `text` and `meta`.

    Text travels as bytes, since Spark's strings need not be UTF-8.
    """
    names = frame.columns
    if repeated := next((name for name in names if names.count(name) > 1), None):
        raise ShallowcodeError(f"{_SOURCE}: has several columns called {repeated}; rename or drop all but one")
    for name in filter(None, [reading.text_column, *(reading.keep or ())]):
        if name.lower() != KEEP_ALL and not called(names, name):
            raise ShallowcodeError(f"{_SOURCE}: has no column {name}")
    id_name, text_name = id_and_text(names, reading, _SOURCE)
    if id_name is None or text_name is None:
        lacking = "text" if text_name is None else "id"
        raise ShallowcodeError(f"{_SOURCE}: has no usual {lacking} column; name it with {lacking}_column")
    if not isinstance(frame.schema[text_name].dataType, StringType | BinaryType):
        raise ShallowcodeError(f"{_SOURCE}: the column {text_name} holds no text")
    if isinstance(frame.schema[id_name].dataType, FloatType | DoubleType):
        raise ShallowcodeError(f"{_SOURCE}: the ids in {id_name} are floating-point; cast them to long or string")
    plain = frame.toDF(*(f"c{at}" for at in range(len(names))))  # Spark would parse a dot in a name.
    columns = {name: plain[at] for at, name in enumerate(names)}
    line = line_column(names, reading)
    others = {
        name: own
        for name, own in columns.items()
        if name not in (id_name, text_name)
        and (is_kept(name, reading.keep) or steers(name) or name == line or role_of(name) == "patient")
    }
    meta = functions.create_map(*(part for name, own in others.items() for part in (functions.lit(name), _text(own))))
    piece = functions.struct(
        columns[text_name].cast("binary").alias("text"), meta.cast("map<string, string>").alias("meta")
    )
    note_id = _text(columns[id_name]).alias("id")
    if line:
        return plain.groupBy(note_id).agg(functions.collect_list(piece).alias("pieces"))
    return plain.select(note_id, functions.array(piece).alias("pieces"))


def _text(column: Column) -> Column:
    return functions.make_valid_utf8(column.cast("string"))


def code_rows(
    coder: Coder, given: Iterable[pyarrow.RecordBatch], keep: Collection[str] | None, line: str | None
) -> Iterator[pyarrow.RecordBatch]:
    """From batches of `note_rows` to batches of `SCHEMA`. `line` is the column that numbers a note's pieces."""
    rows = (batch.slice(at, 1).to_pylist()[0] for batch in given for at in range(batch.num_rows))
    pieces = ([_note(row["id"], **piece) for piece in row["pieces"]] for row in rows)
    notes = (with_kept_columns(whole_note(own, line, _SOURCE) if line else own[0], keep) for own in pieces)
    for own in batches(notes):
        yield pyarrow.RecordBatch.from_pylist([coded.to_dict() for coded in code_each(coder, own)], _RECORD)


def _note(id: str | None, text: bytes | None, meta: Iterable[tuple[str, str | None]]) -> Note:
    words, error = "", None
    if id is None:
        error = "a note has no id"
    elif text is None:
        error = f"note {id} has no text"
    else:
        try:
            words = text.decode()
        except UnicodeError:
            error = f"note {id} is not UTF-8 text"
    return Note(id or "", words, meta=dict(meta), error=error)
