"""Reads a .tflite file, through the schema classes of the `tflite` package."""

from __future__ import annotations

from logicmatch.base.errors import NotADumpError
from logicmatch.formats.common.source import Source
from logicmatch.formats.tflite.meaning import dialect
from logicmatch.ir.graph import Graph

_ADVICE = "Check that the file is whole, or convert the model again."


def read(source: Source) -> Graph:
    if source.data[4:8] != b"TFL3":
        raise NotADumpError(
            "this is no TFLite model: it lacks the mark `TFL3`",
            file=source.name,
            advice="Write the bytes that `converter.convert()` returns, to a file opened with 'wb'.",
        )
    try:
        from logicmatch.formats.tflite.read.subgraphs import BAD_OFFSET, DamagedModelError, ModelReader
    except ImportError:
        raise source.error(
            "TFLite models need the `tflite` package, which is not installed",
            advice='Install it with `pip install ".[tflite]"`, or with `pip install tflite`.',
        ) from None
    reader = None
    try:
        reader = ModelReader(source)
        functions = reader.functions()
    except (DamagedModelError, *BAD_OFFSET) as fault:
        cause = f": {fault}" if isinstance(fault, DamagedModelError) else ""
        place = reader.place if reader else "its header"
        raise source.error(
            f"this TFLite model is cut short or corrupt, at {place}{cause}", advice=_ADVICE
        ) from None
    graph = Graph(functions, dialect=dialect(functions, reader.details, reader.op_details))
    graph.warnings += [
        f"builtin op {code} is newer than the `tflite` package, and is called BUILTIN_{code}"
        for code in sorted(reader.unknown_codes)
    ]
    graph.warnings += [
        f"tensor type {code} is newer than the `tflite` package, so tensors of it have no dtype"
        for code in sorted(reader.unknown_types)
    ]
    return graph
