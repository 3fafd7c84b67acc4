"""The oracle: the contract's rules applied by trying everything. It shares only the parsed pattern with the product."""

import operator
from fnmatch import fnmatchcase
from itertools import product
from typing import NamedTuple

from logicmatch.ir.dialect import Location
from logicmatch.patterns.model import ANY, OMITTED, Apply, Call, Either, Exists, Literal, Reference, Through

COMPARISONS = {
    "==": operator.eq,
    "!=": operator.ne,
    "<": operator.lt,
    "<=": operator.le,
    ">": operator.gt,
    ">=": operator.ge,
}

FALSE, UNKNOWN, TRUE = range(3)


class Found(NamedTuple):
    ops: dict  # by the index of the step
    swaps: tuple
    bindings: dict
    passed: frozenset
    made: frozenset = frozenset()  # the labels of its ops' results

    @property
    def positions(self):
        return tuple(op.id for _, op in sorted(self.ops.items()))

    @property
    def identity(self):
        return self.positions, frozenset(
            (k, v.id) for k, v in self.bindings.items() if k[0] != "#" and hasattr(v, "id")
        )


def matches(pattern, graph, permutations=False):
    """Lists of matches that are one under rule 5, each list and the whole in the contract's order."""
    everything = sorted(
        embeddings(pattern, graph, {}, supposes=pattern.supposes),
        key=lambda found: (found.positions, found.swaps),
    )
    renamings = (
        [({i: i for i in range(len(pattern.steps))}, {})] if permutations else list(symmetries(pattern))
    )
    classes, class_of = [], {}
    for found in everything:
        images = [image(found, *renaming).identity for renaming in renamings]
        known = next((class_of[identity] for identity in images if identity in class_of), None)
        if known is None:
            classes.append(known := [])
        known.append(found)
        class_of[found.identity] = known
    return classes


def disjoint(covered, largest=False):
    """The indexes of the matches that are taken, given the ops that each covers."""
    taken, kept = set(), []
    for index in sorted(range(len(covered)), key=lambda index: -len(covered[index]) if largest else 0):
        if taken.isdisjoint(covered[index]):
            taken.update(covered[index])
            kept.append(index)
    return sorted(kept)


def image(found, steps, labels):
    ops = {steps[index]: op for index, op in found.ops.items()}
    return found._replace(ops=ops, bindings={labels.get(k, k): v for k, v in found.bindings.items()})


def embeddings(pattern, graph, given, regions=None, supposes=False):
    """With `supposes`, also those that hang on what the graph does not state."""
    eithers = [index for index, step in enumerate(pattern.steps) if isinstance(step, Either)]
    tried = set()
    for options in product(*(pattern.steps[index].operands for index in eithers)):
        chosen = dict(zip(eithers, options, strict=True))
        present = live_steps(pattern.steps, chosen)
        if (case := tuple((index, chosen.get(index)) for index in present)) in tried:
            continue
        tried.add(case)
        aliases = {pattern.steps[index].results[0]: chosen[index] for index in present if index in chosen}
        steps = {index: resolved(pattern.steps[index], aliases) for index in present if index not in chosen}
        waiting = sorted(steps.items(), key=lambda pair: isinstance(pair[1], Through))
        made = {label for step in steps.values() if isinstance(step, Call) for label in step.results}
        for region in graph.regions if regions is None else regions:
            start = Found(
                {}, (), {root(label, aliases): value for label, value in given.items()}, frozenset()
            )
            for found in extend(waiting, region, graph, start):
                roots = {label: root(label, aliases) for label in aliases}
                found.bindings.update({k: found.bindings[v] for k, v in roots.items() if v in found.bindings})
                own = made | {label for label in aliases if roots[label] in made}
                if found.ops and (
                    found := with_conditions(pattern, found._replace(made=own), graph, supposes)
                ):
                    yield found


def root(label, aliases):
    return root(aliases[label], aliases) if label in aliases else label


def resolved(step, aliases):
    return step._replace(operands=tuple(root(label, aliases) for label in step.operands))


def live_steps(steps, chosen):
    live = {index for index, step in enumerate(steps) if not step.conditional}
    for _ in steps:
        read = {
            label
            for index in live
            for label in ([chosen[index]] if index in chosen else steps[index].operands)
        }
        live |= {index for index, step in enumerate(steps) if (read - {ANY}).intersection(step.results)}
    return sorted(live)


def extend(waiting, region, graph, found):
    if not waiting:
        yield found
        return
    for pairs, changes in ways(*waiting[0], region, graph, found):
        bindings = dict(found.bindings)
        if all(fits(label, value, bindings) for label, value in pairs):
            yield from extend(waiting[1:], region, graph, found._replace(bindings=bindings, **changes))


def ways(index, step, region, graph, found):
    if isinstance(step, Through):
        for outer in graph.values:
            inner, passed = outer, found.passed
            while inner:
                yield [(step.results[0], outer), (step.operands[0], inner)], {"passed": passed}
                op = inner.producer
                if not (
                    op
                    and op.region is region
                    and op.kind in step.kinds
                    and op.results[0] is inner
                    and op.operands
                ):
                    break
                inner, passed = op.operands[0], passed | {op}
    else:
        for op in region.ops:
            if op not in found.ops.values() and has_the_form(op, step, graph):
                attributes = [
                    (v.label, op.attributes[k]) for k, v in step.attributes if isinstance(v, Reference)
                ]
                for swap in range(1 + (step.commutative and len(op.operands) > 1)):
                    operands = [op.operands[1], op.operands[0]] if swap else op.operands
                    pairs = [
                        *zip(step.operands, operands, strict=False),
                        *zip(step.results, op.results, strict=False),
                    ]
                    yield pairs + attributes, {"ops": {**found.ops, index: op}, "swaps": (*found.swaps, swap)}


def has_the_form(op, call, graph):
    unwritten = op.operands[len(call.operands) :]
    return (
        (not call.kinds or op.kind in call.kinds)
        and all(label == OMITTED for label in call.operands[len(op.operands) :])
        and (call.rest or not unwritten or (graph.dialect.trims_operands and not any(unwritten)))
        and (
            len(op.results) == len(call.results)
            if call.exact_results
            else len(op.results) >= len(call.results)
        )
        and all(
            k in op.attributes and (isinstance(v, Reference) or op.attributes[k] == v.value)
            for k, v in call.attributes
        )
    )


def fits(label, value, bindings):
    if label in (ANY, OMITTED):
        return label == ANY or value is None
    return value is not None and bindings.setdefault(label, value) == value


def with_conditions(pattern, found, graph, supposes):
    absent = (
        {label for step in pattern.steps for label in slots(step)} - {ANY, OMITTED} - found.bindings.keys()
    )
    for test, _ in pattern.conditions:
        if isinstance(test, Apply) and test.function == "dominates" and absent.isdisjoint(labels_in(test)):
            between = dominated(*(evaluate(argument, found, graph) for argument in test.arguments))
            found = found._replace(passed=found.passed | (between or set()))
    verdicts = [verdict(test, found, graph, absent) for test, _ in pattern.conditions]
    return (
        found if all(each is None or each >= (UNKNOWN if supposes else TRUE) for each in verdicts) else None
    )


def verdict(test, found, graph, absent):
    """In Kleene's three values; None if every comparison in it reads an absent label."""
    function = getattr(test, "function", None)
    if function in ("and", "or", "not"):
        each = [v for part in test.arguments if (v := verdict(part, found, graph, absent)) is not None]
        return {"and": min, "or": max, "not": lambda one: TRUE - one[0]}[function](each) if each else None
    if function in ("all", "any_element"):
        each = elementwise(test.arguments[0], found, absent)
        return None if each is None else TRUE * (bool(each) and (all if function == "all" else any)(each))
    if not absent.isdisjoint(labels_in(test)):
        return None
    if isinstance(test, Exists):
        owner = test.within and found.bindings[test.within].producer
        regions = (owner.regions if owner else ()) if test.within else None
        return sum(
            any(True for _ in embeddings(test.pattern, graph, found.bindings, regions, supposes))
            for supposes in (False, True)
        )
    return UNKNOWN if reads_no_type(test, found) else TRUE * bool(evaluate(test, found, graph))


def elementwise(test, found, absent):
    """A truth for each element; none at all where a value is no constant."""
    if test.function in ("and", "or"):
        parts = [each for part in test.arguments if (each := elementwise(part, found, absent)) is not None]
        rows = zip(*(each * 2 if len(each) == 1 else each for each in parts), strict=False)
        return list(map(all if test.function == "and" else any, rows)) if parts else None
    reading, number = test.arguments
    while isinstance(reading, Apply) and reading.arguments[0].label in absent:
        if len(reading.arguments) == 1:
            return None
        reading = reading.arguments[1]
    is_default = isinstance(reading, Literal)
    numbers = [reading.value] if is_default else elements(found.bindings[reading.arguments[0].label])
    return [COMPARISONS[test.function](each, number.value) for each in numbers]


def reads_no_type(test, found):
    if not isinstance(test, Apply):
        return False
    if test.function in ("dtype", "shape", "rank", "dim"):
        return found.bindings[test.arguments[0].label].type.dtype is None
    return any(reads_no_type(part, found) for part in test.arguments)


def labels_in(expression):
    if isinstance(expression, Exists):
        named = {label for step in expression.pattern.steps for label in slots(step)}
        return named - {ANY, OMITTED} | {expression.within}
    if isinstance(expression, Apply):
        return set().union(*map(labels_in, expression.arguments))
    return {expression.label} if isinstance(expression, Reference) else set()


def evaluate(expression, found, graph):
    if isinstance(expression, Literal):
        return expression.value
    if isinstance(expression, Reference):
        return found.bindings[expression.label]
    if expression.function == "is_tensor":
        return is_spelled(evaluate(expression.arguments[0], found, graph), expression.arguments[1])
    function, values = expression.function, [evaluate(part, found, graph) for part in expression.arguments]
    if function in COMPARISONS:
        return all(value is not None for value in values) and COMPARISONS[function](*values)
    if function == "removable":
        return expression.arguments[0].label not in found.made or can_go(values[0].producer, found, graph)
    return {
        "*": lambda a, b: None if None in (a, b) else a * b,
        "uses": lambda v: len(v.users) + v.returned,
        "used_by": lambda v, w: w.producer in v.users,
        "only_used_by": lambda v, w: set(v.users) == {w.producer} and not v.returned,
        "dominates": lambda v, w, via: dominated(v, w, via) is not None,
        "is_const": lambda v: v.is_const,
        "is_output": lambda v: any(v in function.body.outputs for function in graph.functions),
        "glob": fnmatchcase,
        "scope": lambda v: location(v, graph).scope,
        "source": lambda v: location(v, graph).source,
        "function": lambda v: (v.producer or v.users[0]).region.function.name,
        "is_arg": lambda v: v.is_arg,
        "is_scalar": lambda v, number: v.scalar == number,
        "dtype": lambda v: v.type.dtype,
        "shape": lambda v: v.type.shape,
        "rank": lambda v: len(v.type.shape),
        "dim": lambda v, axis: v.type.shape[axis] if v.type.shape else None,
    }[function](*values)


def location(value, graph):
    return graph.dialect.location(value.producer) if value.producer else Location()


def elements(value):
    return list(value.tensor.numbers()) if value.tensor else [] if value.scalar is None else [value.scalar]


def is_spelled(value, spelling):
    """By a list, `splat(number)` or `approx(number)`."""
    numbers = elements(value)
    if isinstance(spelling, Literal):
        return value.scalar is None and numbers == list(spelling.value)
    number, *tolerance = (part.value for part in spelling.arguments)
    if spelling.function == "splat":
        return set(numbers) == {number}
    return value.scalar is not None and abs(value.scalar - number) <= tolerance[0] * number


def can_go(op, found, graph):
    inside, results = {*found.ops.values(), *found.passed}, list(filter(None, op.results))
    used_outside = any(value.returned or not inside.issuperset(value.users) for value in results)
    return not used_outside and not any(op in edge for edge in graph.controls)


def dominated(value, result, via):
    """The ops between, or None if some use of `value` does not lead to `result`'s op."""

    def paths(values):
        users = {user for each in values for user in each.users}
        if not users or any(each.returned for each in values):
            return None
        between = set()
        for user in users - {result.producer}:
            onward = paths(list(filter(None, user.results))) if user.kind in via else None
            if onward is None:
                return None
            between |= {user, *onward}
        return between

    return paths([value])


def slots(step, swap=False):
    attributes = (
        [v.label for _, v in step.attributes if isinstance(v, Reference)] if isinstance(step, Call) else []
    )
    return [*(step.operands[::-1] if swap else step.operands), *step.results, *attributes]


def form(step):
    blank = step._replace(operands=len(step.operands), results=len(step.results), span=None)
    if isinstance(step, Call):
        blank = blank._replace(attributes=[(k, isinstance(v, Literal) and v) for k, v in step.attributes])
    return type(step), blank


def symmetries(pattern):
    steps, forms = pattern.steps, [form(step) for step in pattern.steps]
    conditions = {spelling(test, {}) for test, _ in pattern.conditions}
    for order in product(*([other for other, its in enumerate(forms) if its == one] for one in forms)):
        if len(set(order)) < len(order):
            continue
        for swaps in product(*(range(1 + getattr(step, "commutative", 0)) for step in steps)):
            pairs = {
                pair
                for step, other, swap in zip(steps, order, swaps, strict=True)
                for pair in zip(slots(step, swap), slots(steps[other]), strict=True)
            }
            labels = dict(pairs)
            is_renaming = len(labels) == len(pairs) == len(set(labels.values()))
            keeps_sorts = all(sort_of(old) == sort_of(new) for old, new in pairs)
            if (
                is_renaming
                and keeps_sorts
                and {spelling(test, labels) for test, _ in pattern.conditions} == conditions
            ):
                yield dict(enumerate(order)), labels


def sort_of(label):
    return label if label in (ANY, OMITTED) else label.startswith("#")


def spelling(expression, labels):
    if isinstance(expression, Reference):
        return labels.get(expression.label, expression.label)
    if isinstance(expression, Exists):
        return str(labels.get(expression.within, expression.within)) + repr(
            [
                (form(step), [labels.get(label, label) for label in slots(step)])
                for step in expression.pattern.steps
            ]
        )
    if isinstance(expression, Literal):
        return repr(expression.value)
    parts = [spelling(part, labels) for part in expression.arguments]
    return repr(
        (
            expression.function,
            sorted(parts) if expression.function in ("and", "or", "==", "!=", "*") else parts,
        )
    )
