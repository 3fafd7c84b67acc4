"""An ONNX model made ready to run: it lies in a folder with its weights, and its random ops have seeds."""

from __future__ import annotations

from collections.abc import Iterable, Iterator, Mapping, Sequence
from functools import cached_property
from pathlib import Path
from typing import Any

from logicmatch.base import files
from logicmatch.base.errors import LogicmatchError
from logicmatch.formats.common.source import Source
from logicmatch.formats.onnx.messages import messages
from logicmatch.formats.onnx.write import protos
from logicmatch.formats.onnx.write.attributes import literal_attribute
from logicmatch.running import runtime
from logicmatch.running.isolation import CrashError, in_own_process
from logicmatch.running.runtime import Arrays, RunError, RunRequest

_DRAW_NUMBERS = frozenset(
    {"RandomNormal", "RandomNormalLike", "RandomUniform", "RandomUniformLike", "Multinomial", "Bernoulli"}
)
_DROPOUT_WITH_TRAINING_MODE = 3  # operands


class RunnableModel:
    """An ONNX model that is ready to run.

    `proto` is run from `folder`, as onnxruntime reads weights only from beside a model's file.
    """

    def __init__(self, proto: Any, folder: Path) -> None:
        self.proto, self.folder = proto, folder
        self._path, self._size = (folder / f".model{id(self)}").absolute(), 0

    @cached_property
    def random_nodes(self) -> list[Any]:
        return [node for node in nodes_in(self.proto.graph, *self.proto.functions) if _is_random(node)]

    def seed(self, known: Mapping[str, int]) -> dict[str, int]:
        """Gives each random op a seed, and returns them by the name of its result.

        Without one, its numbers depend on its place in the model. Those of another model are `known`:
        an op keeps the seed of its name, and the renamed ones take those left over, in order.
        """
        nodes = [node for node in self.random_nodes if all(one.name != "seed" for one in node.attribute)]
        names = {node.output[0] for node in nodes}
        spare = (seed for name, seed in known.items() if name not in names)
        seeds: dict[str, int] = {}
        for number, node in enumerate(nodes, len(known) + 1):
            name = node.output[0]
            seed = seeds[name] = seeds.get(name) or known.get(name) or next(spare, number)
            # Small seeds give like first draws.
            spread = seed * 2654435761 % 2**24
            node.attribute.append(
                literal_attribute("seed", spread if node.op_type == "Dropout" else float(spread))
            )
        return seeds

    def run(
        self, feeds: Sequence[Arrays], also: Iterable[str] = (), profile: Path | None = None
    ) -> list[Arrays | RunError]:
        """The outputs of each run, with the values that are `also` wanted. Raises if it cannot be loaded."""
        listed = {info.name for info in self.proto.graph.output}
        more = [{"name": name} for name in dict.fromkeys(also) if name not in listed]
        # The weights are written once. Protobuf merges what is appended to a message, so the outputs can follow.
        if not self._size or profile:
            files.write_whole(self._path, self.proto.SerializeToString())
        size = self._size if self._size and not profile else self._path.stat().st_size
        self._size = 0 if profile else size  # a profiled run has marks in its branches
        with self._path.open("ab") as stream:
            stream.truncate(size)
            stream.write(messages().ModelProto(graph={"output": more}).SerializeToString())
        return _run(RunRequest(self._path, feeds, bool(self.random_nodes), profile))

    def values(self, feeds: Arrays, names: Iterable[str]) -> Arrays:
        """The outputs of one run, and these values. Raises if it fails."""
        (result,) = self.run([feeds], names)
        if isinstance(result, RunError):
            raise result
        return result


def laid_out(source: Source, companions: Iterable[str], folder: Path) -> RunnableModel:
    """Puts the model's weights in `folder`. `companions` are the files that hold them."""
    for name in companions:
        if name in source.attached:
            continue
        is_inside = "\0" not in name and not Path(name).is_absolute() and ".." not in Path(name).parts
        if not (source.folder and is_inside and (source.folder / name).is_file()):
            raise LogicmatchError(
                f"the model cannot be run without the weights in `{name}`, which is no file in its folder",
                file=source.name,
                advice="Put them beside it, or leave out --check.",
            )
        files.copy_whole(source.folder / name, folder / name)
    for name, content in source.attached.items():
        files.write_whole(folder / name, bytes(content))
    return RunnableModel(protos.parsed(source), folder)


def run_times(models: Sequence[RunnableModel], feeds: Arrays) -> list[float] | None:
    """The seconds that each takes with onnxruntime's own rewrites on, or None if one cannot be run so."""
    requests = [
        RunRequest((model.folder / f".timed{at}").absolute(), [feeds]) for at, model in enumerate(models)
    ]
    for model, request in zip(models, requests, strict=True):
        files.write_whole(request.path, model.proto.SerializeToString())
    try:
        times: list[float] | RunError = in_own_process(runtime.seconds, requests)
    except CrashError:
        return None
    return None if isinstance(times, RunError) else times


def nodes_in(*bodies: Any) -> Iterator[Any]:
    """The nodes of these graphs or functions, at any depth."""
    return (node for body in protos.bodies_in(*bodies) for node in body.node)


def _is_random(node: Any) -> bool:
    can_train = node.op_type == "Dropout" and len(node.input) == _DROPOUT_WITH_TRAINING_MODE
    return node.domain in ("", "ai.onnx") and (can_train or node.op_type in _DRAW_NUMBERS)


def _run(request: RunRequest) -> list[Arrays | RunError]:
    try:
        results: list[Arrays | RunError] | RunError = in_own_process(runtime.outputs, request)
    except CrashError:
        if len(request.feeds) == 1:
            return [RunError("it crashes, or runs out of memory")]
        return [result for feeds in request.feeds for result in _run(request._replace(feeds=[feeds]))]
    if isinstance(results, RunError):
        raise results
    return results
