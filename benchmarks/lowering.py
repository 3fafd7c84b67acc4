"""A transformer as IREE lowers it: `scan` against that of its source, and `passes` against one scan."""

import json
import re
import subprocess
from collections.abc import Iterator
from pathlib import Path

from measuring import Bench, Row, agree, within

TARGET = ("--iree-hal-target-device=local", "--iree-hal-local-target-device-backends=vmvx")
TOKENS, HEADS, SCORES, ROWS = "8x32", "2x8x16", "2x8x8", "2x8"
WEIGHTS = {"gain1": "32", "gain2": "32"} | dict.fromkeys(("wq", "wk", "wv", "wo", "wg", "wu", "wd"), "32x32")


class Function:
    """A StableHLO function, built op by op."""

    def __init__(self) -> None:
        self.lines: list[str] = []
        self.arguments: list[str] = []
        self.types: dict[str, str] = {}

    def value(self, shape: str) -> str:
        name = f"%v{len(self.types)}"
        self.types[name] = f"tensor<{shape}{'x' * bool(shape)}f32>"
        return name

    def argument(self, shape: str) -> str:
        name = self.value(shape)
        self.arguments.append(f"{name}: {self.types[name]}")
        return name

    def op(self, shape: str, text: str) -> str:
        read, name = ", ".join(map(self.types.get, re.findall(r"%\w+", text))), self.value(shape)
        signature = f"({read}) -> " * bool(read) + self.types[name]
        self.lines.append(f"  {name} = stablehlo.{text} : {signature}")
        return name

    def number(self, shape: str, number: str) -> str:
        return self.op(shape, f"constant dense<{number}>")

    def reduced(self, x: str, how: str, start: str, rows: str, shape: str) -> str:
        """The reduction of the last axis, broadcast back along it."""
        last, init = rows.count("x") + 1, self.number("", start)
        row = self.op(rows, f"reduce({x} init: {init}) applies stablehlo.{how} across dimensions = [{last}]")
        return self.op(shape, f"broadcast_in_dim {row}, dims = {list(range(last))}")

    def linear(self, x: str, weight: str) -> str:
        return self.op(TOKENS, f"dot_general {x}, {weight}, contracting_dims = [1] x [0]")

    def norm(self, x: str, gain: str) -> str:
        total = self.reduced(self.op(TOKENS, f"multiply {x}, {x}"), "add", "0.0", "8", TOKENS)
        mean = self.op(TOKENS, f"divide {total}, {self.number(TOKENS, '32.0')}")
        safe = self.op(TOKENS, f"add {mean}, {self.number(TOKENS, '1.0e-06')}")
        unit = self.op(TOKENS, f"multiply {x}, {self.op(TOKENS, f'rsqrt {safe}')}")
        return self.op(TOKENS, f"multiply {unit}, {self.op(TOKENS, f'broadcast_in_dim {gain}, dims = [1]')}")

    def attention(self, q: str, k: str, v: str) -> str:
        q, k, v = (self.op("8x2x16", f"reshape {x}") for x in (q, k, v))
        q, k, v = (self.op(HEADS, f"transpose {x}, dims = [1, 0, 2]") for x in (q, k, v))
        product = "dot_general {}, {}, batching_dims = [0] x [0], contracting_dims = [2] x [{}]".format
        scores = self.op(
            SCORES, f"multiply {self.op(SCORES, product(q, k, 2))}, {self.number(SCORES, '0.25')}"
        )
        less = self.op(
            SCORES, f"subtract {scores}, {self.reduced(scores, 'maximum', '0xFF800000', ROWS, SCORES)}"
        )
        powers = self.op(SCORES, f"exponential {less}")
        shares = self.op(SCORES, f"divide {powers}, {self.reduced(powers, 'add', '0.0', ROWS, SCORES)}")
        back = self.op("8x2x16", f"transpose {self.op(HEADS, product(shares, v, 1))}, dims = [1, 0, 2]")
        return self.op(TOKENS, f"reshape {back}")

    def layer(self, x: str) -> str:
        own = {name: self.argument(shape) for name, shape in WEIGHTS.items()}
        normed = self.norm(x, own["gain1"])
        mixed = self.attention(*(self.linear(normed, own[name]) for name in ("wq", "wk", "wv")))
        x = self.op(TOKENS, f"add {x}, {self.linear(mixed, own['wo'])}")
        normed = self.norm(x, own["gain2"])
        gate = self.linear(normed, own["wg"])
        silu = self.op(TOKENS, f"multiply {gate}, {self.op(TOKENS, f'logistic {gate}')}")
        hidden = self.op(TOKENS, f"multiply {silu}, {self.linear(normed, own['wu'])}")
        return self.op(TOKENS, f"add {x}, {self.linear(hidden, own['wd'])}")


def source(bench: Bench, layers: int) -> Path:
    function = Function()
    x = function.argument(TOKENS)
    for _ in range(layers):
        x = function.layer(x)
    header = f"func.func @main({', '.join(function.arguments)}) -> {function.types[x]} {{"
    path = bench.folder / f"llama-{layers}.mlir"
    path.write_text("\n".join([header, *function.lines, f"  return {x} : {function.types[x]}", "}\n"]))
    return path


def compiled(bench: Bench, model: Path, phase: str, *flags: str) -> tuple[Path, str]:
    """The model after a phase, and what the compiler logged."""
    path = model.with_suffix(f".{phase}.mlir")
    command = [bench.peers_python.with_name("iree-compile"), model, *TARGET, f"--compile-to={phase}", *flags]
    return path, subprocess.run([*command, "-o", path], capture_output=True, text=True, check=True).stderr


def instance_count(table: str) -> str:
    return re.search(r"[\d,]+ instances", table)[0]


def scanning_lowered(bench: Bench) -> Iterator[Row]:
    for layers in (2, 32):
        model = source(bench, layers)
        before = bench.command("scan", model)
        for phase, form in (("input", "linalg"), ("flow", "dispatches")):
            after = bench.command("scan", compiled(bench, model, phase)[0])
            agree(instance_count(after.output), instance_count(before.output), "the source")
            yield within(f"`scan`, {layers} layers as {form}", after.seconds, "its source", before.seconds, 3)


def following_attention(bench: Bench) -> Iterator[Row]:
    flags = "--mlir-print-ir-after-all", "--mlir-disable-threading"
    dumps = re.split(r"(?m)^(?=// -----// IR Dump)", compiled(bench, source(bench, 2), "flow", *flags)[1])[1:]
    for count in (120, len(dumps)):
        log = bench.folder / f"iree-{count}.log"
        log.write_text("".join(dumps[:count]))
        one, every = bench.command("scan", log), bench.command("passes", "@attention", log, "--json")
        agree([json.loads(line)["count"] for line in every.output.splitlines()], [2] * count, "the model")
        work = f"`passes @attention`, 2 layers through {count} of IREE's passes"
        yield within(work, every.seconds, "one `scan`", one.seconds, 10)


GROUPS_WITH_PEERS = {"lowered": scanning_lowered, "iree-log": following_attention}
