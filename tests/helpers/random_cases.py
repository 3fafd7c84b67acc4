"""Small random graphs, and patterns that often match them."""

from logicmatch.ir.dialect import Dialect, Location
from logicmatch.ir.graph import Graph
from logicmatch.ir.parts import Function, Op, Region, Type, Value
from logicmatch.ir.tensors import Listed

OPERAND_COUNTS = {"U": 1, "V": 1, "B": 2, "C": 2, "S": 1, "T": 3}
TYPES = [Type("float32", (2, 4)), Type("float32", (4, 2)), Type("int64", (8,)), Type()]
CONSTANTS = ["0.5", "splat(0.5)", "approx(0.5004)", "[1, 2]"]


def random_graph(rng):
    names = iter(range(1000))

    def value(**flags):
        return Value(f"v{next(names)}", rng.choice(TYPES), **flags)

    def fill(region, visible, count, may_nest):
        for _ in range(count):
            kind = rng.choice("UUUVBBBCST")
            pool = visible[-3:] if rng.random() < 0.6 else visible
            operands = [
                rng.choice(pool) if rng.random() < 0.96 else None for _ in range(OPERAND_COUNTS[kind])
            ]
            if kind in "CT" and rng.random() < 0.4:
                operands[-1:] = rng.choice([[], [None]])
            results = [value(), *([value() if rng.random() < 0.8 else None] if kind == "S" else [])]
            op = Op(kind, operands, results, {"axis": rng.randrange(2)} if rng.random() < 0.7 else {})
            if may_nest and rng.random() < 0.1:
                op.regions = [fill(Region(), list(visible), 2, False)]
            if region.ops and rng.random() < 0.05:
                op.control_inputs = [rng.choice(region.ops)]
            region.ops.append(op)
            visible += filter(None, results)
        region.outputs = [visible[-1], *([rng.choice(visible)] if rng.random() < 0.3 else [])]
        return region

    arguments = [value(is_arg=True), value(is_arg=True)]
    numbers = rng.choice([[0.5, 0.5], [1.0, 2.0]])
    pair = Value(f"v{next(names)}", Type("float32", (2,)), is_const=True)
    pair.tensor = Listed("float32", (2,), lambda: numbers)
    visible = [Value(f"v{next(names)}", Type("float32", ()), is_const=True, scalar=0.5), pair, *arguments]
    body = fill(Region(arguments), visible, rng.randint(4, 11), True)
    return Graph(
        [Function("main", body)], dialect=Dialect(trims_operands=rng.random() < 0.5, location=location)
    )


def location(op):
    return Location(f"model.py:{op.id % 3}", f"layer.{op.id % 2}/{op.kind}")


def random_pattern(rng, graph, extended):
    """Drawn from ops of the graph, then loosened and given conditions."""
    ops = [rng.choice(graph.ops)]
    for _ in range(rng.randrange(4)):
        values = [value for op in ops for value in (*op.operands, *op.results) if value]
        near = [op for value in values for op in (value.producer, *value.users) if op and op not in ops]
        ops += [rng.choice(near)] if near else []
    ops.sort(key=lambda op: op.id)
    if rng.random() < 0.2:
        rng.shuffle(ops)
    statements = [_statement(rng, op, ops, extended) for op in ops]
    if rng.random() < 0.3:
        statements = _siblings(rng, extended)
    text = "; ".join(statements)
    labels = sorted({word for word in _words(text) if word[0] == "v" and word[1:].isdigit()})
    made = [statement.split(" ")[0].rstrip(",") for statement in statements if " = " in statement]
    conditions = [
        f"assert {_condition(rng, labels, extended)}" for _ in range(rng.choice([0, 0, 1, 1, 2])) if labels
    ]
    removals = [f"del {label}" for label in made if rng.random() < 0.2]
    return "; ".join([text, *conditions, *removals])


def random_choices(rng, graph):
    """A tree drawn from the graph from one op inwards, with choices at any depth and conditions on their labels."""
    budget = [rng.randint(2, 5)]

    def label(value):
        return value.name if value and rng.random() < 0.85 else f"v{rng.randrange(100, 102)}"

    def call(op):
        operands = [tree(value) if value else rng.choice(["None", "_"]) for value in op.operands]
        if op.kind in "CT" and rng.random() < 0.6:
            operands[OPERAND_COUNTS[op.kind] - 1 :] = [f"maybe({tree(op.operands[-1], is_named=True)})"]
        text = f"{op.kind}({', '.join(operands)}{', axis=k' * (rng.random() < 0.1)})"
        text = f"commutative({text})" if len(operands) == 2 and rng.random() < 0.3 else text
        made.append(name := f"v{200 + len(made)}")
        return f"({name} := {text})" if rng.random() < 0.4 else text

    def tree(value, is_named=False):
        budget[0] -= 1
        if value and value.is_const and rng.random() < 0.4:
            return rng.choice([*CONSTANTS, f"({rng.choice(CONSTANTS)} | {rng.choice(CONSTANTS)})"])
        if budget[0] < 0 or value is None:
            return rng.choice([label(value)] * 3 + ["_"] * (not is_named))
        op = value.producer if value.producer and value.producer.results[0] is value else None

        def plain():
            return call(op) if op else label(value)

        kind = rng.choice("UUV")
        forms = [
            plain,
            lambda: f"optional({kind}({tree(value, True)}))",
            lambda: f"optional({kind}(optional({kind}({tree(value, True)}))))",
            lambda: f"optional(commutative(B({tree(value, True)}, {label(rng.choice(graph.values))})))",
            lambda: f"({plain()} | {tree(rng.choice(graph.values), True)})",
            lambda: f"({kind}({label(value)}) | {plain()} | B({label(value)}, 0.5))",
            lambda: f"through({tree(value, True)}, U | V)",
        ]
        text = rng.choice(forms)()
        made.append(name := f"v{200 + len(made)}")
        return f"({name} := {text})" if rng.random() < 0.2 else text

    made, op = [], rng.choice(graph.ops)
    text = f"v99 = {call(op) if rng.random() < 0.7 else tree(op.results[0], True)}"
    if rng.random() < 0.25:
        budget[0] = 2
        text += f"; v98 = {call(rng.choice(graph.ops))}"
    labels = sorted({word for word in _words(text) if word[0] == "v" and word[1:].isdigit()})
    conditions = [f"assert {_condition(rng, labels, True)}" for _ in range(rng.choice([0, 0, 1, 2]))]
    removals = [f"del {name}" for name in ("v99", *made) if name in labels and rng.random() < 0.2]
    return "; ".join([text, *conditions, *removals])


def random_mixed_condition(rng, graph):
    """Choices over one op, and a condition that joins comparisons on labels of several branches."""
    text = rng.choice(
        [
            "v0 = B(v1, v2) | U(v3) | C(v1, maybe(v4))",
            "v0 = _(optional(v2 := U(v1)), maybe(v3))",
            "v0 = _(v1, maybe(v2), maybe(v3))",
            "v0 = (U | V)(B(v1, v2) | U(v3) | v4)",
        ]
    )
    labels = sorted({word for word in _words(text) if word[0] == "v"})
    first, second = (_condition(rng, labels, True) for _ in range(2))
    joined = f"{first} {rng.choice(['or', 'and'])} {rng.choice(['', 'not '])}{second}"
    return f"{text}; assert {rng.choice(['', 'not '])}({joined})"


def _words(text):
    return "".join(letter if letter.isalnum() else " " for letter in text).split()


def _statement(rng, op, ops, extended):
    def operand(value):
        if value is None or rng.random() < 0.12:
            return "None" if value is None and rng.random() < 0.5 else "_"
        if extended and value.is_const and rng.random() < 0.5:
            return rng.choice(CONSTANTS)
        if extended and rng.random() < 0.15:
            inner = value.producer.operands[0] if value.producer and value.producer not in ops else None
            name = (inner or value).name
            return rng.choice([f"through({name}, U | V)", f"optional(U({name}))", f"optional(B({name}, _))"])
        return value.name if value.producer in ops or rng.random() < 0.8 else f"v{rng.randrange(100, 103)}"

    operands = list(map(operand, op.operands))
    if op.kind in "CT" and rng.random() < 0.6:
        operands[-1:] = rng.choice([[], ["None"], [operands[-1], "None"]])
    is_commutative = len(operands) == 2 and rng.random() < 0.5
    if not is_commutative and rng.random() < 0.15 and operands:
        operands[rng.randrange(len(operands)) :] = ["..."]
    if rng.random() < 0.15:
        operands.append(
            rng.choice([f"axis={op.attributes.get('axis', 0)}", "axis=k" if extended else "axis=1"])
        )
    head = rng.choice([op.kind] * 6 + ["_", f"({op.kind} | {rng.choice('UVBC')})"])
    call = f"{head}({', '.join(operands)})"
    call = f"commutative({call})" if is_commutative else call
    results = [result.name if result else "_" for result in op.results]
    target = rng.choice([results[0], ", ".join(results), f"{results[0]}, *_"])
    return call if rng.random() < 0.1 else f"{target} = {call}"


def _siblings(rng, extended):
    """Copies of one statement, which is where symmetries come from."""
    forms = [
        "B(v0, v{own})",
        "U(v{own})",
        "commutative(B(v0, v{own}))",
        "commutative(_(v0, v1))",
        "_(v0, ...)",
    ]
    forms += ["commutative(B(v{own}, v1{own}))", "_(U(v0), ...)"]
    forms += ["optional(U(B(v{own}, _)))", "_(optional(U(v0)), ...)", "_(through(v0, U), ...)"] * extended
    forms += ["commutative(B(through(v{own}, U), through(v1{own}, U)))", "U(v0) | V(v0)"] * extended
    form, is_labelled = rng.choice(forms), rng.random() < 0.8
    copies = rng.choice([2, 2, 3]) if form.count("(") == 1 or "commutative" in form else 2
    return [f"{f'v{50 + own} = ' * is_labelled}{form.format(own=own)}" for own in range(2, 2 + copies)]


def _condition(rng, labels, extended, depth=0):
    a, b = rng.choice(labels), rng.choice(labels)
    if depth < 2 and rng.random() < 0.3:
        first, second = (_condition(rng, labels, extended, depth + 1) for _ in range(2))
        return rng.choice([f"({first} or {second})", f"({first} and {second})", f"not ({first})"])
    core = [
        f"{a} != {b}",
        f"uses({a}) {rng.choice(['==', '<=', '!='])} {rng.randrange(3)}",
        f"uses({a}) == uses({b})",
        f"used_by({a}, {b})",
        f"only_used_by({a}, {b})",
        f"not is_const({a})",
        f"is_arg({a})",
        f'dtype({a}) == "float32"',
        f"dtype({a}) != dtype({b})",
        f"rank({a}) == 2",
        f"dim({a}, 0) == 2",
    ]
    more = [
        f"dominates({a}, {b}, via=U | V | B)",
        f"not exists(U({a}))",
        f"exists(_(B({a}, _), ...))",
        f"all(value({a}, default=0.5) == 0.5)",
        f"any(value({a}) > 1)",
        f"all(value({a}) == 0.5 {rng.choice(['or', 'and'])} value({b}) >= 1)",
        f"any(value({a}, default=value({b})) == 0.5)",
        f"is_output({a})",
        f'glob(scope({a}), "layer.0/*")',
        f'source({a}) != source({b}) and function({a}) == "main"',
        f"contains({a}, _(_, ...))",
        f"shape({a}) == shape({b})",
        f"dim({a}, 0) * dim({b}, -1) == 8",
    ]
    return rng.choice(core + more * 2 * extended)
