"""Writes MLIR's kernels briefly, and works their results out from their portable nodes."""

import re

import numpy
from interpreter import Interpreter, UntoldError

import logicmatch
from logicmatch.meaning.program import nodes_of


def tensor(shape):
    """`2x3` is a tensor of f32."""
    return f"tensor<{shape}>" if re.search("[fi]", shape) else f"tensor<{shape}{'x' * bool(shape)}f32>"


def function(arguments, *lines):
    """`arguments` is as `a:2x3 b:3`. A type in a line may be as <2x3>. The constants %c0 to %c9 are indices."""
    head = ", ".join(f"%{name}: {tensor(shape)}" for name, shape in re.findall(r"(\w+):(\S*)", arguments))
    body = re.sub(r"(?<![\w>!])<([\dxfi?]*)>", lambda found: tensor(found[1]), "\n".join(lines))
    constants = "".join(f"%c{n} = arith.constant {n} : index\n" for n in range(10))
    constants += "%zero = arith.constant 0.0 : f32\n%two = arith.constant 2.0 : f32\n"
    constants += "%low = arith.constant 0xFF800000 : f32\n"
    return f"func.func @main({head}) {{\n{constants}{body}\nreturn\n}}\n"


def filled(name, shape, number=None):
    """The lines that make %name, which is empty or holds one number."""
    if number is None:
        return f"%{name} = tensor.empty() : <{shape}>"
    fill = f"%{name} = linalg.fill ins({number} : f32) outs(%{name}_ : <{shape}>) -> <{shape}>"
    return f"{filled(name + '_', shape)}\n{fill}"


def maps(loops, *subscripts):
    dims = ", ".join(loops)
    return "[" + ", ".join(f"affine_map<({dims}) -> ({each})>" for each in subscripts) + "]"


def generic(loops, inputs, output, *body, start=None, name="y", into=None):
    """`inputs` is as `a:2x3[i, j] b:3[j]`, and `output` as `2[i]`.

    The body has each loop's index as %i, an element of `a` as %a_, and that of the output as %out. It yields %r.
    """
    ins = re.findall(r"(\w+):([^\s\[]*)\[(.*?)\]", inputs)
    shape, stored = re.fullmatch(r"(\S*?)\[(.*)\]", output).groups()
    kinds = ", ".join('"parallel"' if re.search(rf"\b{loop}\b", stored) else '"reduction"' for loop in loops)
    elements = [
        tensor(each).removesuffix(">").rpartition("x")[2].removeprefix("tensor<") for _, each, _ in ins
    ]
    element = tensor(shape).removesuffix(">").rpartition("x")[2].removeprefix("tensor<")
    listed = (
        ", ".join(f"%{each}" for each, _, _ in ins) + " : " + ", ".join(f"<{each}>" for _, each, _ in ins)
    )
    arguments = "".join(f"%{each}_: {dtype}, " for (each, _, _), dtype in zip(ins, elements, strict=True))
    return "\n".join(
        [
            "" if into else filled(f"{name}0", shape, start),
            f"%{name} = linalg.generic {{indexing_maps = {maps(loops, *(each for _, _, each in ins), stored)}, "
            f"iterator_types = [{kinds}]}} {f'ins({listed}) ' * bool(ins)}outs(%{into or name + '0'} : <{shape}>) {{",
            f"^bb0({arguments}%out: {element}):",
            *(f"%{loop} = linalg.index {at} : index" for at, loop in enumerate(loops)),
            *body,
            f"linalg.yield {'%r' if body else f'%{ins[0][0]}_'} : {element}",
            f"}} -> <{shape}>",
        ]
    )


class KernelInterpreter(Interpreter):
    """Feeds seeded numbers to a dump's arguments. A size that the dump leaves open is 3."""

    def __init__(self, text):
        self.dump = logicmatch.load(text)
        self.raised, random = nodes_of(self.dump), numpy.random.default_rng(0)
        self.fed = {}
        for value in self.raised.graph.functions[-1].body.arguments:
            shape, dtype = [size or 3 for size in value.type.shape], value.type.dtype
            numbers = random.uniform(0.5, 2, shape) if "float" in dtype else random.integers(0, 2, shape)
            self.fed[value.name] = numpy.asarray(numbers).astype(dtype)
        super().__init__(self.raised.graph, self.fed)

    @property
    def unraised(self):
        return {self.raised.graph.op_at(id_).name for id_ in self.raised.ops_with("is_unraised")}

    def _work_out(self, id_):
        """Some nodes leave their sizes to their types."""
        operation, operand, *_ = *self.nodes.get(id_, [None]), None
        stated, value = self.attributes[id_], self.values.get(id_)
        if stated.get("dtype") == ["index"]:
            return self.array(operand).astype("int64")
        if operation not in ("reshape", "broadcast") or id_ in self.unaccounted:
            return super()._work_out(id_)
        x = self.array(operand)
        if operation == "reshape":
            return super()._work_out(id_) if stated else x.reshape([size or -1 for size in value.type.shape])
        if not (value or "sizes" in stated):
            raise UntoldError
        shape = [
            size if isinstance(size, int) else 3
            for size in stated.get("sizes", [value and value.type.shape])[0]
        ]
        for places in stated.get("places", ()):
            x = numpy.expand_dims(x, [axis for axis in range(len(shape)) if axis not in places])
        return numpy.broadcast_to(x, numpy.broadcast_shapes(x.shape, shape))
