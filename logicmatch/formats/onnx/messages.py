"""The `onnx` package's message classes and its text parser, without the second or so that `import onnx` takes."""

from __future__ import annotations

import sys
from contextlib import suppress
from functools import cache
from importlib import import_module
from importlib.machinery import PathFinder
from importlib.util import find_spec, module_from_spec
from typing import Any

from logicmatch.base import process

_MESSAGES, _EXTENSION = "onnx.onnx_ml_pb2", "onnx.onnx_cpp2py_export"


@cache
def messages() -> Any:
    """The generated module stands alone; protobuf gives the same classes to a later `import onnx`."""
    return _alone(_MESSAGES) or import_module(_MESSAGES)


def parsed_alone(text: str) -> Any:
    """The model that onnx's extension parses from a text. None leaves the text, and its faults, to `onnx.parser`."""
    with suppress(Exception):  # the extension is private, so any release may change it
        has_parsed, _, encoded = extension().parser.parse_model(text)
        if has_parsed:
            return messages().ModelProto.FromString(encoded)
    return None


@cache
def extension() -> Any:
    """An extension can start only once, so a later `import onnx` must find it in `sys.modules`.

    The package then lacks it as an attribute. Other people's code may ask for that, so only the command does this.
    """
    extension = _alone(_EXTENSION) if process.is_ours else None
    return extension and sys.modules.setdefault(_EXTENSION, extension)


def _alone(name: str) -> Any:
    """A module of the `onnx` package, loaded without the package. None if that has been imported already."""
    package = None if "onnx" in sys.modules else find_spec("onnx")
    spec = PathFinder.find_spec(name, package.submodule_search_locations) if package else None
    if spec is None or spec.loader is None:
        return None
    module = module_from_spec(spec)
    spec.loader.exec_module(module)
    return module
