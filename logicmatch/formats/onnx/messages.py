"""The `onnx` package's message classes, without the second or so that `import onnx` takes."""

from __future__ import annotations

import sys
from functools import cache
from importlib import import_module
from importlib.util import find_spec, module_from_spec, spec_from_file_location
from pathlib import Path
from typing import Any

_MODULE = "onnx.onnx_ml_pb2"


@cache
def messages() -> Any:
    """The generated module stands alone; protobuf gives the same classes to a later `import onnx`."""
    package = None if "onnx" in sys.modules else find_spec("onnx")
    file = Path(package.origin).with_name("onnx_ml_pb2.py") if package and package.origin else None
    spec = spec_from_file_location(_MODULE, file) if file and file.is_file() else None
    if spec is None or spec.loader is None:
        return import_module(_MODULE)
    module = module_from_spec(spec)
    spec.loader.exec_module(module)
    return module
