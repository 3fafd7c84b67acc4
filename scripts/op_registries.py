"""Writes logicmatch/registries/FORMAT.txt, each op's name, operand count and attributes, from the producers.

usage: PYTHONPATH=. python scripts/op_registries.py FORMAT [PATH...]

| FORMAT | needs |
| --- | --- |
| onnx | onnx and onnxruntime |
| fx | torch |
| relax | TVM |
| graphdef | nothing: it reads the GraphDef reader's table |
| tflite | TensorFlow |
| pir | Paddle, and the PATHs of earlier releases' packages, for their operand counts |
| hlo | nothing |
| relay | the PATH of TVM 0.19's sources, and then of earlier releases', for their operand counts |
| mlir | IREE, and the PATHs of the installed packages iree, jaxlib, tensorflow and triton |

A file's head and its rows stay, so that the ops of earlier releases are still known. The names in hlo.txt are
kept by hand, and its operand counts are StableHLO's. TFLite's schema has no operand counts, so those are kept by hand.
"""

import ast
import builtins
import inspect
import json
import operator
import re
import sys
from pathlib import Path

PACKAGE = Path(__file__).parents[1] / "logicmatch"
UNKNOWN, NO_OP = ["?"], ["-"]
MANY = 1000  # operands, where there is no most
RELAY_COUNTS = {"UNARY_": 1, "REDUCE_": 1, "BINARY_": 2, "CMP_": 2}  # by the macro that registers an op


def onnx():
    from onnx import defs
    from onnxruntime.capi.onnxruntime_pybind11_state import get_all_operator_schema

    for schema in (*defs.get_all_schemas_with_history(), *get_all_operator_schema()):
        yield f"{schema.domain}.{schema.name}".lstrip("."), schema.attributes


def fx():
    import torch
    import torch._higher_order_ops
    import torch._inductor.inductor_prims
    import torch._prims.rng_prims

    for schema in torch._C._jit_get_all_schemas():
        if schema.name.startswith(("aten::", "prims::")):
            name = f"{schema.name.replace('::', '.')}.{schema.overload_name or 'default'}"
            yield name, [argument.name for argument in schema.arguments]
    for name in torch._ops._higher_order_ops:
        yield f"higher_order.{name}", UNKNOWN
    spaces = {"torch": torch, "torch.nn.functional": torch.nn.functional, "torch._C._nn": torch._C._nn}
    for prefix, space in (spaces | {"Tensor": torch.Tensor, "operator": operator}).items():
        for name in dir(space):
            if inspect.isroutine(getattr(space, name, None)):
                yield f"{prefix}.{name}", UNKNOWN
    yield from ((name, UNKNOWN) for name in dir(builtins) if name.islower() and name[0] != "_")
    yield "call_module", UNKNOWN


def relax():
    table = json.loads((PACKAGE / "formats/tvm/relax/write/ops.json").read_text())
    for name, row in table.items():
        is_call = row is None or name.startswith(("call_", "make_closure", "invoke_"))
        yield f"relax.{name}", UNKNOWN if is_call else [key for key in row[1] if row[1][key] != "tensor"]
    for name in ("Call", "Function", "If", "match_cast", "call_packed"):
        yield f"relax.{name}", UNKNOWN


def graphdef():
    table = json.loads((PACKAGE / "formats/graphdef/ops.json").read_text())
    return ((name, row[3]) for name, row in table["ops"].items())


def tflite():
    """The schema does not say which options go with which op, so each may have any."""
    from tensorflow.lite.python import schema_py_generated as schema

    yield from ((name, ()) for name in vars(schema.BuiltinOperator) if name.isupper())
    tables = (table for name, table in vars(schema).items() if name.endswith("OptionsT"))
    yield "*", [re.sub("(?=[A-Z])", "_", field).lower() for table in tables for field in vars(table())]


def pir(*_):
    import paddle

    yield from ((name, UNKNOWN) for name in strings(paddle.base.libpaddle.__file__, ["pd_op"]))
    for declared in pir_classes(paddle.__path__[0]):
        count = int(re.search(r"attributes_num = (\d+)", declared)[1])
        # An op's attributes are the plain parameters of the builder that takes all the others as values.
        for parameters in re.findall(r"Build\(.*?&argument(.*)\);", declared):
            parameters = re.sub(r" *= *(?:\{.*?\}|\".*?\"|[^,]*)", "", parameters).split(",")[1:]
            keys = [re.search(r"\w+$", one.strip())[0] for one in parameters if "pir::" not in one]
            if len(keys) == count:
                yield declared.split('"')[1], keys


def pir_classes(package):
    """The declaration of each op, from its name on."""
    header = Path(package) / "include/paddle/fluid/pir/dialect/operator/ir/pd_op.h"
    return header.read_text().split("static const char *name() { return ")[1:]


def relay_text(sources):
    files = (file for top in ("src/relay", "include/tvm/relay") for file in Path(sources, top).rglob("*.*"))
    return "\n".join(file.read_text() for file in files if file.suffix in (".cc", ".h"))


def relay_registrations(text):
    registered = r'\b(RELAY|QNN)_(?:REGISTER|CREATE)_(\w*)OP\("([\w.]+)"\)(.*?)\);\n'
    return re.findall(registered, text.replace('");\n', '"));\n'), re.DOTALL)


def relay(sources, *_):
    from logicmatch.formats.tvm.relay.defaults import DEFAULTS

    text = relay_text(sources)
    fields = {
        name: re.findall(r"TVM_ATTR_FIELD\((\w+)\)", body)
        for name, body in re.findall(r"TVM_DECLARE_ATTRS\((\w+),(.*?)\n};", text, re.DOTALL)
    }
    for family, sort, name, body in relay_registrations(text):
        attributes = re.search(r"set_attrs_type<(\w+)>", body)
        known = (
            [*fields[attributes[1]], *DEFAULTS.get(name, ())]
            if attributes and attributes[1] in fields
            else None
        )
        is_elementwise = family == "RELAY" and sort in ("UNARY_", "BINARY_", "CMP_")
        yield "qnn." * (family == "QNN") + name, () if is_elementwise else known or UNKNOWN
    yield from (
        (name, UNKNOWN) for name in (*DEFAULTS, "relay.Call", "relay.Function", "relay.If", "relay.Match")
    )


def mlir(*packages):
    """Names come from the libraries' strings, and attributes from the generated bindings and headers."""
    from iree.compiler import ir

    from logicmatch.formats.mlir.read.syntax.kinds import MODULE, kind_of

    context = ir.Context()
    context.load_all_available_dialects()
    dialects = re.search(r"closed .*?\(\?:([\w|]+)\)", head("mlir"))[1].split("|")
    rows = [(f"onnx.{name}", UNKNOWN) for name in read("onnx") if "." not in name]
    for file in (file for package in packages for file in Path(package).rglob("*")):
        if re.match(r"lib(IREECompiler|tensorflow_cc|triton)\.so", file.name):
            is_irees = "IREE" in file.name
            names = strings(file, dialects if is_irees else ["tf", "tfl", "tt", "ttg", "ttng"])
            rows += (
                (name, UNKNOWN) for name in names if not is_irees or context.is_registered_operation(name)
            )
        elif file.name.endswith("_ops_gen.py"):
            for body in file.read_text().split("OPERATION_NAME = ")[1:]:
                rows.append((body.split('"')[1], re.findall(r'attributes\["(\w+)"\]', body)))
        elif file.name.endswith("ops.h.inc"):
            declared = r'getAttributeNames\(\) \{(.*?)\}.*?getOperationName\(\) \{[^"]*"(.*?)"'
            for keys, name in re.findall(declared, file.read_text(), re.DOTALL):
                rows.append((name, re.findall(r'"(\w+)"', keys)))
    for name, keys in rows:
        if name.partition(".")[0] in dialects:
            kind = kind_of(name)
            yield name, NO_OP if kind.is_terminator or kind.is_function or name == MODULE else keys


def hlo():
    return ()


def onnx_counts():
    from onnx import defs
    from onnxruntime.capi.onnxruntime_pybind11_state import get_all_operator_schema

    for schema in (*defs.get_all_schemas_with_history(), *get_all_operator_schema()):
        yield f"{schema.domain}.{schema.name}".lstrip("."), schema.min_input, min(schema.max_input, MANY)


def fx_counts():
    """Each argument may be an operand, and a list of values stands for its items."""
    import torch

    for schema in torch._C._jit_get_all_schemas():
        arguments = schema.arguments
        least = sum(not (one.kwarg_only or one.has_default_value()) for one in arguments)
        has_list = any("List" in str(one.type) or "Tuple" in str(one.type) for one in arguments)
        name = f"{schema.name.replace('::', '.')}.{schema.overload_name or 'default'}"
        yield name, least, MANY if has_list else len(arguments)


def relax_counts():
    """Only the usual parameters are known never to take a tuple. Outside `nn`, a setting may be an operand."""
    table = json.loads((PACKAGE / "formats/tvm/relax/write/ops.json").read_text())
    for name, (required, parameters) in ((name, row) for name, row in table.items() if row):
        attributes = read("relax").get(f"relax.{name}", ())
        operands = [key for key, sort in parameters.items() if sort != "bare" or key not in attributes]
        if (
            set(operands) <= {"x", "x1", "x2", "data", "weight", "gamma", "beta", "condition"}
            and "?" not in attributes
        ):
            least = len(set(operands).intersection(list(parameters)[:required]))
            yield f"relax.{name}", least, len(operands if name.startswith("nn.") else parameters)


def graphdef_counts():
    table = json.loads((PACKAGE / "formats/graphdef/ops.json").read_text())
    for name, row in table["ops"].items():
        single = sum(len(one.split(":")) < 4 for one in row[2])
        yield name, single, single if single == len(row[2]) else MANY


def pir_counts(*packages):
    """An op has a slot for each optional operand too, and a list of values is one operand."""
    import paddle

    for declared in (one for package in (*paddle.__path__, *packages) for one in pir_classes(package)):
        count = len(re.findall(r"return operand_source\(\d+\)", declared))
        yield declared.split('"')[1], count, count


def relay_counts(*releases):
    """A tuple stands for its items, so an op has a count only if its type relation is known to take none."""
    for text in map(relay_text, releases):
        relations = dict(re.findall(r"\nbool (\w+)\((.*?)\n}\n", text, re.DOTALL))
        for family, sort, name, body in relay_registrations(text):
            stated = re.search(r"set_num_inputs\((\d+)\)", body)
            named = re.search(r'add_type_rel\("\w+",\s*(\w+)', body)
            relation = relations.get(named[1], "") if named else ""
            if family == "RELAY" and sort in RELAY_COUNTS:
                yield name, RELAY_COUNTS[sort], RELAY_COUNTS[sort]
            elif stated and "TensorTypeNode" in relation and "TupleTypeNode" not in relation:
                yield "qnn." * (family == "QNN") + name, int(stated[1]), int(stated[1])
            elif stated and named and named[1] == "IdentityRel" and name.startswith(("nn.", "clip")):
                yield name, int(stated[1]), int(stated[1])


def mlir_counts(*packages):
    for file in (file for package in packages for file in Path(package).rglob("*_ops_gen.py")):
        for body in file.read_text().split("OPERATION_NAME = ")[1:]:
            if segments := re.search(r"_ODS_OPERAND_SEGMENTS = (\[.*\])", body):
                sorts = ast.literal_eval(segments[1])
            elif built := re.search(r"    operands = \[\]\n.*?super\(\)", body, re.DOTALL):
                steps = re.findall(r"(None: )?operands\.(append|extend)", built[0])
                sorts = [-1 if how == "extend" else 0 if is_optional else 1 for is_optional, how in steps]
            else:
                continue
            yield body.split('"')[1], sorts.count(1), MANY if -1 in sorts else len(sorts)


def hlo_counts():
    """Only `rng` takes its shape as an operand in the one and not in the other."""
    for name, keys in read("mlir").items():
        if name.startswith("stablehlo.") and name != "stablehlo.rng" and (counts := counts_in(keys)):
            yield name.removeprefix("stablehlo.").replace("_", "-"), *counts


def counts_in(keys):
    for least, dash, most in (key.partition("-") for key in keys if key[0].isdigit()):
        return int(least), int(most) if most else MANY if dash else int(least)
    return None


def widen(keys, least, most):
    """Lets a row's operand count cover this range too."""
    before = counts_in(keys) or (least, most)
    least, most = min(least, before[0]), max(most, before[1])
    keys -= {key for key in keys if key[0].isdigit()}
    keys.add(str(least) if least == most else f"{least}-{'' if most == MANY else most}")


def strings(library, dialects):
    """The strings of a library that look like these dialects' op names."""
    data = Path(library).read_bytes()
    classes = {name.lower() for name in re.findall(rb"triton::(?:\w+::)?(\w+)Op\b", data)}
    for dialect in dialects:
        # A linker may keep one string as the end of another. A name as short as `tt` ends too many words.
        start = rb"\0" * (len(dialect) < 5 and dialect.startswith("t"))
        for found in set(re.findall(start + dialect.encode() + rb"(\.[A-Za-z_][\w.]{1,70})(?=\0)", data)):
            # Triton's attributes are spelled like its ops, which alone have a class.
            if not dialect.startswith("tt") or re.sub(rb"[._]", b"", found) in classes:
                yield dialect + found.decode()


def head(format):
    return (PACKAGE / f"registries/{format}.txt").read_text().partition("\n\n")[0]


def read(format):
    lines = (PACKAGE / f"registries/{format}.txt").read_text().partition("\n\n")[2].splitlines()
    return {name: set(keys) for name, *keys in map(str.split, lines)}


def main(format, *paths):
    rows = read(format)
    for name, keys in globals()[format](*paths):
        if name not in rows or "?" in rows[name]:
            rows[name] = rows.get(name, set()) - {"?"} | set(keys)
        elif keys is not UNKNOWN:
            rows[name].update(keys)
    for name, least, most in globals().get(f"{format}_counts", lambda *_: ())(*paths):
        if name in rows and "-" not in rows[name]:
            widen(rows[name], least, most)
    lines = (" ".join([name, *sorted(rows[name])]) + "\n" for name in sorted(rows))
    (PACKAGE / f"registries/{format}.txt").write_text(f"{head(format)}\n\n{''.join(lines)}")


if __name__ == "__main__":
    main(*sys.argv[1:])
