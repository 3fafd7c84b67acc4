"""The calls into onnxruntime. They are made in a process of their own, as a bad model can crash it."""

from __future__ import annotations

import ctypes
import statistics
import time
from collections.abc import Sequence
from pathlib import Path
from typing import Any, NamedTuple

import numpy

from logicmatch.formats.onnx.tensors import CODES, DTYPES
from logicmatch.ir.dtypes import numpy_dtype

Arrays = dict[str, Any]

# numpy lacks these, so they go in and come out as bytes.
_FOREIGN = ("bfloat", "float8")
_TIMED_SECONDS, _FEWEST_TIMED, _MOST_TIMED = 0.5, 4, 200


class RunError(Exception):
    """An error of onnxruntime's, about a model that it cannot load or run."""


class RunRequest(NamedTuple):
    """A model to run, with its inputs.

    A model `is_random` if it draws numbers. With `profile`, a file of that prefix names the nodes that ran.
    """

    path: Path
    feeds: Sequence[Arrays]
    is_random: bool = False
    profile: Path | None = None


def outputs(request: RunRequest) -> list[Arrays | RunError] | RunError:
    """The outputs of each run or its fault; or the fault of a model that cannot be loaded."""
    results: list[Arrays | RunError] = []
    session = None
    for feeds in request.feeds:
        try:
            # A session's random numbers go on from run to run.
            session = _session(request) if session is None or request.is_random else session
        except Exception as fault:  # its errors share no base class
            return _worded(fault, request.path)
        try:
            results.append(_run(session, feeds))
        except Exception as fault:
            results.append(_worded(fault, request.path))
    if session and request.profile:
        session.end_profiling()
    return results


def seconds(requests: Sequence[RunRequest]) -> list[float] | RunError:
    """The median time of each model on its first inputs. They take turns, so that other work slows them alike."""
    try:
        sessions = [_session(request, is_optimised=True) for request in requests]
        times: list[list[float]] = [[] for _ in requests]
        end = time.perf_counter() + _TIMED_SECONDS
        while len(times[0]) < _FEWEST_TIMED or (len(times[0]) < _MOST_TIMED and time.perf_counter() < end):
            for session, request, own in zip(sessions, requests, times, strict=True):
                start = time.perf_counter()
                _run(session, request.feeds[0])
                own.append(time.perf_counter() - start)
    except Exception as fault:
        return _worded(fault, requests[-1].path)
    return [statistics.median(own[1:]) for own in times]  # the first warms up


def _session(request: RunRequest, is_optimised: bool = False) -> Any:
    """An onnxruntime session. As a rule the model is run as it stands: onnxruntime's own rewrites are off."""
    import onnxruntime

    options = onnxruntime.SessionOptions()
    if is_optimised:
        # Threads that wait busily would slow the other model's turn.
        options.add_session_config_entry("session.force_spinning_stop", "1")
    else:
        options.graph_optimization_level = onnxruntime.GraphOptimizationLevel.ORT_DISABLE_ALL
    options.log_severity_level = 4
    if request.profile:
        options.enable_profiling, options.profile_file_prefix = True, str(request.profile)
    onnxruntime.set_seed(0)
    return onnxruntime.InferenceSession(request.path, options, providers=["CPUExecutionProvider"])


def _run(session: Any, feeds: Arrays) -> Arrays:
    names = [output.name for output in session.get_outputs()]
    types = " ".join(port.type for port in (*session.get_inputs(), *session.get_outputs()))
    if not any(word in types for word in _FOREIGN):
        return dict(zip(names, session.run(None, feeds), strict=True))
    values = {name: _as_value(numpy.asarray(array, order="C")) for name, array in feeds.items()}
    return dict(zip(names, map(_as_array, session.run_with_ort_values(None, values)), strict=True))


def _as_value(array: Any) -> Any:
    from onnxruntime import OrtValue

    if not array.dtype.name.startswith(_FOREIGN):
        return OrtValue.ortvalue_from_numpy(array)
    return OrtValue.ortvalue_from_numpy_with_onnx_type(
        array.view(f"u{array.itemsize}"), CODES[array.dtype.name]
    )


def _as_array(value: Any) -> Any:
    dtype = DTYPES[value.element_type()]
    if not dtype.startswith(_FOREIGN):
        return value.numpy().copy()
    raw = ctypes.string_at(value.data_ptr(), value.tensor_size_in_bytes())
    return numpy.frombuffer(raw, numpy_dtype(dtype)).reshape(value.shape())


def _worded(fault: Exception, path: Path) -> RunError:
    return RunError(" ".join(str(fault).rpartition(f"{path} failed:")[2].split())[:500])
