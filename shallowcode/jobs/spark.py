"""Notes and their results as Spark's rows, which cross to Python in Arrow batches."""

from collections.abc import Iterable, Iterator
from itertools import groupby
from operator import attrgetter

import pyarrow
from pyspark.sql import Column, DataFrame, functions
from pyspark.sql.pandas.types import from_arrow_schema
from pyspark.sql.types import BinaryType, DoubleType, FloatType, StringType, StructType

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
from shallowcode.notes.encounters import encounters
from shallowcode.notes.options import Reading
from shallowcode.notes.pieces import whole_note
from shallowcode.records import Note

_SOURCE = "the DataFrame"
_TEXT = pyarrow.string()
_SPAN = pyarrow.list_(pyarrow.int32())
_NAMES = pyarrow.map_(_TEXT, _TEXT)
_CONCEPT = {"code": _TEXT, "system": _TEXT, "name": _TEXT}
_FLAG = {"kind": _TEXT, "message": _TEXT, "guideline": _TEXT, "codes": pyarrow.list_(_TEXT)}


def _list_of(**fields: pyarrow.DataType) -> pyarrow.DataType:
    return pyarrow.list_(pyarrow.struct(fields))


def _record(reading: Reading) -> pyarrow.Schema:
    """The Arrow schema of `CodedNote.to_dict`."""
    words, score = {"spans": pyarrow.list_(_SPAN), "text": _TEXT}, pyarrow.float64()
    named = {"note": _TEXT} if reading.by else {}
    assertion = {"status": _TEXT, "subject": _TEXT, "historical": pyarrow.bool_()}
    assertion |= named | {"not_coded": _TEXT} if reading.by else {}
    evidence = _list_of(fact=pyarrow.int32(), **words, **named)
    return pyarrow.schema(
        {
            "id": _TEXT,
            "meta": _NAMES,
            "model": pyarrow.struct({"name": _TEXT, "version": _TEXT, "terminologies": _NAMES}),
            "facts": _list_of(**_CONCEPT, type=_TEXT, **words, sentence=_SPAN, section=_TEXT, score=score, **assertion),
            "codes": _list_of(
                **_CONCEPT, score=score, evidence=evidence, flags=_list_of(**_FLAG), sequence=pyarrow.int32()
            ),
            **dict.fromkeys(("error", "text", "kind", "setting"), _TEXT),
            **({"notes": _list_of(id=_TEXT, kind=_TEXT, text=_TEXT)} if reading.by else {}),
        }
    )


def schema_for(reading: Reading) -> StructType:
    return from_arrow_schema(_record(reading))


def note_rows(frame: DataFrame, reading: Reading) -> DataFrame:
    """The column `pieces`: the rows of one note or encounter, each as an `id`, a `text` and `meta`.

    Text travels as bytes, since Spark's strings need not be UTF-8.
    """
    names = frame.columns
    if repeated := next((name for name in names if names.count(name) > 1), None):
        raise ShallowcodeError(f"{_SOURCE}: has several columns called {repeated}; rename or drop all but one")
    for name in filter(None, [reading.text_column, reading.by, *(reading.keep or ())]):
        if name.lower() != KEEP_ALL and not called(names, name):
            raise ShallowcodeError(f"{_SOURCE}: has no column {name}")
    id_name, text_name = id_and_text(names, reading, _SOURCE)
    if id_name is None or text_name is None:
        lacking = "text" if text_name is None else "id"
        raise ShallowcodeError(f"{_SOURCE}: has no usual {lacking} column; name it with {lacking}_column")
    if not isinstance(frame.schema[text_name].dataType, StringType | BinaryType):
        raise ShallowcodeError(f"{_SOURCE}: the column {text_name} holds no text")
    by = called(names, reading.by)[0] if reading.by else None
    for name in (
        name for name in (id_name, by) if name and isinstance(frame.schema[name].dataType, FloatType | DoubleType)
    ):
        raise ShallowcodeError(f"{_SOURCE}: the ids in {name} are floating-point; cast them to long or string")
    plain = frame.toDF(*(f"c{at}" for at in range(len(names))))  # Spark would parse a dot in a name.
    columns = {name: plain[at] for at, name in enumerate(names)}
    line = line_column(names, reading)
    others = {
        name: column
        for name, column in columns.items()
        if name not in (id_name, text_name)
        and (is_kept(name, reading.keep) or steers(name) or name in (line, by) or role_of(name) == "patient")
    }
    meta = functions.create_map(
        *(part for name, column in others.items() for part in (functions.lit(name), _text(column)))
    )
    note_id, text = _text(columns[id_name]).alias("id"), columns[text_name].cast("binary").alias("text")
    piece = functions.struct(note_id, text, meta.cast("map<string, string>").alias("meta"))
    if by:  # A note without an encounter stays alone, and does not join all others like it in one task.
        value = functions.nullif(functions.trim(_text(columns[by])), functions.lit(""))
        keys = [value.alias("encounter"), functions.when(value.isNull(), _text(columns[id_name])).alias("id")]
        return plain.groupBy(*keys).agg(functions.collect_list(piece).alias("pieces")).select("pieces")
    if line:
        return plain.groupBy(note_id).agg(functions.collect_list(piece).alias("pieces")).select("pieces")
    return plain.select(functions.array(piece).alias("pieces"))


def _text(column: Column) -> Column:
    return functions.make_valid_utf8(column.cast("string"))


def code_rows(
    coder: Coder, given: Iterable[pyarrow.RecordBatch], reading: Reading, line: str | None
) -> Iterator[pyarrow.RecordBatch]:
    """From batches of `note_rows` to those of `schema_for`. `line` is the column that numbers a note's pieces."""
    rows = (batch.slice(at, 1).to_pylist()[0] for batch in given for at in range(batch.num_rows))
    notes = (note for row in rows for note in _whole([_note(**piece) for piece in row["pieces"]], reading, line))
    schema = _record(reading)
    for batch in batches(notes):
        yield pyarrow.RecordBatch.from_pylist([coded.to_dict() for coded in code_each(coder, batch)], schema)


def _whole(pieces: list[Note], reading: Reading, line: str | None) -> Iterator[Note]:
    """Join pieces into notes or encounters. Spark's rows have no order, so they are sorted by id."""
    pieces.sort(key=lambda piece: (len(piece.id), piece.id, piece.text))
    notes = [whole_note(rows, line, _SOURCE) for _, rows in groupby(pieces, attrgetter("id"))] if line else pieces
    if reading.by:
        return encounters(notes, reading.by, reading.keep)
    return (with_kept_columns(note, reading.keep) for note in notes)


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
