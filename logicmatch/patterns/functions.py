"""The one table of the functions and operators that conditions and computed replacements are made of."""

from __future__ import annotations

from types import EllipsisType
from typing import NamedTuple

from logicmatch.ir.parts import Attribute

# The sorts of things, as messages name them.
VALUE, LIST, ATTRIBUTE, ATTRIBUTES = "a value", "an operand list", "an attribute", "a set of attributes"
TRUTH, NUMBER, TEXT, SHAPE = "a truth", "a number", "a text", "a shape"
ELEMENTS, TOLERANCE, ANYTHING = "a constant's elements", "an approximate number", "anything"

# Who decides a comparison that holds a function. Of several, the last in this order does.
RULES, SIZES, DATA = range(3)


class Builtin(NamedTuple):
    """A function or an operator of the condition language.

    `usage` and `meaning` are its row in the manual; one with no usage cannot be called by name. `fact` is the
    relation that states it of a value: the same arguments for a truth, else a value and its answer. A `link` leads
    from one value to another, and has a relation of its own name. `about` is what it looks at: users, dtype, shape,
    data, detail, cost or one of `PLACES`. `named` gives the keywords of its last parameters, with their defaults;
    `...` is none.
    """

    parameters: tuple[str, ...]
    result: str
    usage: str = ""
    meaning: str = ""
    decider: int = RULES
    fact: str = ""
    link: bool = False
    about: str = ""
    named: tuple[tuple[str, Attribute | EllipsisType], ...] = ()
    variadic: bool = False
    computes: bool = False  # a replacement may use it

    @property
    def written(self) -> str:
        return self.usage.partition("(")[0]


def _link(usage: str = "", meaning: str = "", *more: str) -> Builtin:
    return Builtin((VALUE, VALUE, *more), TRUTH, usage, meaning, link=True, about="users")


def _measure(result: str, usage: str, meaning: str, *more: str) -> Builtin:
    return Builtin((VALUE, *more), result, usage, meaning, SIZES, about="shape", computes=True)


def _place(name: str, meaning: str) -> Builtin:
    return Builtin((VALUE,), TEXT, f"{name}(x)", meaning, DATA, about=name)


def _numpy(usage: str, meaning: str, *more: str, **named: Attribute | EllipsisType) -> Builtin:
    return Builtin(
        (ELEMENTS, *more), ELEMENTS, usage, meaning, DATA, named=tuple(named.items()), computes=True
    )


COMPARISONS = ("==", "!=", "<", "<=", ">", ">=")
PLACES = ("scope", "source", "function")
CONNECTIVES = ("and", "or", "not")
ARITHMETIC = ("+", "-", "*", "//", "%", "/", "**")

FUNCTIONS: dict[str, Builtin] = {
    "uses": Builtin(
        (VALUE,),
        NUMBER,
        "uses(c)",
        "the operand slots that read `c`, nested regions included; being returned or yielded is one more",
        fact="uses",
        about="users",
    ),
    "used_by": _link("used_by(a, b)", "`b`'s op reads `a` in some slot"),
    "only_used_by": _link("only_used_by(a, b)", "and nothing else reads or returns `a`"),
    "dominates": _link(
        "dominates(a, b, via=Relu | Add)",
        "every use of `a` leads to `b`'s op, and only through these ops, or any if `via` is left out. "
        "Their other inputs are free",
        SHAPE,
    ),
    "is_const": Builtin((VALUE,), TRUTH, "is_const(x)", "a constant or an initializer", fact="is_const"),
    "is_arg": Builtin((VALUE,), TRUTH, "is_arg(x)", "a function's or a block's argument", fact="is_arg"),
    "is_output": Builtin(
        (VALUE,), TRUTH, "is_output(y)", "its function returns it", fact="function_output", about="users"
    ),
    "exists": Builtin(
        (),
        TRUTH,
        "exists(Relu(y))",
        "there is such an op, in the match or not. Labels new to it are its own. "
        "If it shares none, it looks in the match's region",
    ),
    "contains": Builtin(
        (),
        TRUTH,
        "contains(r, stablehlo.add(...))",
        "such an op lies in a region of `r`'s op, or in what it calls, at any depth",
    ),
    "name": Builtin((VALUE,), TEXT, "name(x)", "the value's name in the dump", fact="name", computes=True),
    "scope": _place("scope", "the path of modules that `x`'s op came from, such as `encoder/layer.0`"),
    "source": _place("source", "the file and line that `x`'s op came from, such as `model.py:12`"),
    "function": _place("function", "the name of the dump's function that `x` lies in"),
    "detail": Builtin(
        (VALUE, TEXT),
        ATTRIBUTE,
        'detail(x, "strides")',
        "what else the dump says of the value, by the key that its [format](formats.md) gives. "
        "Where a value has no such detail, a comparison is false",
        DATA,
        about="detail",
    ),
    "glob": Builtin(
        (TEXT, TEXT),
        TRUTH,
        'glob(name(y), "*layer.0*")',
        "the whole text fits, where `*` is any run of characters, `?` any one, and `[0-3]` one of these",
        DATA,
    ),
    "dtype": Builtin(
        (VALUE,),
        TEXT,
        "dtype(x)",
        'as NumPy and ml_dtypes spell it, in every format: `"float32"`, `"bfloat16"`, `"bool"`, `"string"`',
        fact="dtype",
        about="dtype",
        computes=True,
    ),
    "rank": _measure(NUMBER, "rank(x)", "the number of dimensions")._replace(decider=RULES, fact="rank"),
    "dim": _measure(NUMBER, "dim(x, -1)", "one size. A quoted size is symbolic", NUMBER),
    "shape": _measure(SHAPE, "shape(x)", 'every size, where `_` is any: `shape(x) == ("batch", _, 64)`'),
    "numel": _measure(NUMBER, "numel(x)", "the number of elements"),
    "flops": Builtin(
        (VALUE,),
        NUMBER,
        "flops(y)",
        "the [FLOPs](cost.md) of `y`'s op, in one run of the model",
        DATA,
        about="cost",
    ),
    "bytes": Builtin((VALUE,), NUMBER, "bytes(y)", "the bytes that it reads and writes", DATA, about="cost"),
    "len": Builtin((LIST,), NUMBER, "len(xs)", "the length of a list", SIZES, computes=True),
    "value": Builtin(
        (VALUE, ELEMENTS),
        ELEMENTS,
        "value(b, default=0)",
        "a constant's elements. The default, if given, serves an absent `b`",
        DATA,
        about="data",
        named=(("default", ...),),
        computes=True,
    ),
    "all": Builtin((TRUTH,), TRUTH, "all(value(b) > 0)", "the comparison holds of every element", DATA),
    "any_element": Builtin((TRUTH,), TRUTH, "any(value(b) < 0)", "it holds of some element", DATA),
    "approx": Builtin(
        (ELEMENTS, NUMBER),
        TOLERANCE,
        "approx(1.4142, rel=0.001)",
        "equals any number within `rel` of this, or that it rounds to",
        DATA,
        named=(("rel", 0.001),),
    ),
    "sqrt": _numpy("sqrt(a)", "each element's square root"),
    "abs": _numpy("abs(a)", "each element's magnitude"),
    "concat": _numpy("concat([a, b], axis=0)", "joined along an axis", NUMBER, axis=0),
    "stack": _numpy("stack([a, b], axis=0)", "joined along a new axis", NUMBER, axis=0),
    "transpose": _numpy("transpose(a, axes=None)", "its axes reordered, or reversed", ELEMENTS, axes=None),
    "reshape": _numpy("reshape(a, shape)", "the same elements in another shape", ELEMENTS, shape=...),
    "cast": _numpy(
        "cast(a, dtype)",
        "converted to a dtype; a number outside its range is a failure, and never wraps",
        TEXT,
        dtype=...,
    ),
    # Operators, and what other syntax stands for.
    **dict.fromkeys(("and", "or"), Builtin((TRUTH,), TRUTH, variadic=True)),
    "not": Builtin((TRUTH,), TRUTH),
    **dict.fromkeys(COMPARISONS, Builtin((NUMBER, NUMBER), TRUTH)),
    **dict.fromkeys(ARITHMETIC[:5], Builtin((NUMBER, NUMBER), NUMBER, decider=SIZES, computes=True)),
    **dict.fromkeys(ARITHMETIC[5:], Builtin((NUMBER, NUMBER), NUMBER, decider=DATA, computes=True)),
    **dict.fromkeys(("in", "not in"), Builtin((ANYTHING, ANYTHING), TRUTH, decider=DATA)),
    "tuple": Builtin((NUMBER,), SHAPE, decider=SIZES, variadic=True, computes=True),
    "index": Builtin((ANYTHING,), ELEMENTS, decider=SIZES, variadic=True, computes=True),
    "slice": Builtin((NUMBER, NUMBER, NUMBER), SHAPE, decider=SIZES, computes=True),
    "ellipsis": Builtin((), SHAPE, decider=DATA, computes=True),
    "any": Builtin((), NUMBER, decider=SIZES),  # `_` in a shape
    "const": Builtin((ELEMENTS,), ELEMENTS, decider=DATA, computes=True),
    # Operands that are written as constants: `0.5`; and `[-1]`, `approx(...)` or `splat(...)`.
    "is_scalar": Builtin((VALUE, NUMBER), TRUTH, fact="scalar", about="data"),
    "is_tensor": Builtin((VALUE, ANYTHING), TRUTH, decider=DATA, about="data"),
    "splat": Builtin((ANYTHING,), ELEMENTS, decider=DATA),
    "removable": Builtin((VALUE,), TRUTH, variadic=True),  # `del`
    "when": Builtin((VALUE, TRUTH), TRUTH),  # the truth, in the branch that binds the value
    "unstated": Builtin((TRUTH,), TRUTH, decider=DATA),  # the dump lacks what this comparison needs
    "is_called": Builtin((VALUE, TEXT), TRUTH, decider=DATA),  # `--at`
    "dtype_named": Builtin((NUMBER,), TEXT, decider=DATA),  # by its number in ONNX
    "made_by": Builtin((VALUE,), TEXT, fact="made_by"),
    "feeds": _link(),
    "used_at": _link("", "", NUMBER),
    "passed_as": _link("", "", TEXT, NUMBER, NUMBER),  # by this keyword, at this index of a list so long
}

WRITTEN = {function.written: name for name, function in FUNCTIONS.items() if function.usage}
"""The table's name for each function that a pattern can call."""

LINKS = tuple(name for name, function in FUNCTIONS.items() if function.link)


def functions_about(*subjects: str) -> frozenset[str]:
    return frozenset(name for name, function in FUNCTIONS.items() if function.about in subjects)
