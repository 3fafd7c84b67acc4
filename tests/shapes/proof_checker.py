"""Replays a printed proof. It shares no code with the prover, and has polynomials of its own."""

import ast
from collections import Counter
from fractions import Fraction

ONE = {(): 1}


def add(left, right, times=1):
    total = {key: left.get(key, 0) + times * right.get(key, 0) for key in {*left, *right}}
    return {key: factor for key, factor in total.items() if factor}


def multiply(left, right):
    total = {}
    for first, factor in left.items():
        total = add(total, {tuple(sorted(first + second)): other for second, other in right.items()}, factor)
    return total


def evaluate(node, values):
    match node:
        case ast.Constant(value=number):
            return {(): number} if number else {}
        case ast.Name(id=name):
            return values.get(name, {(name,): 1})
        case ast.UnaryOp(op=ast.USub()):
            return add({}, evaluate(node.operand, values), -1)
        case ast.BinOp(op=operator):
            left, right = evaluate(node.left, values), evaluate(node.right, values)
            if isinstance(operator, ast.Mult):
                return multiply(left, right)
            if isinstance(operator, ast.Add | ast.Sub):
                return add(left, right, 1 if isinstance(operator, ast.Add) else -1)
            if values and (plain := evaluate(node, {})).keys() & {(name,) for name in values}:
                (((name,), _),) = plain.items()
                return values[name]
            (divisor,) = right.values()
            assert set(right) == {()}
            rest = {key: factor % divisor for key, factor in left.items() if factor % divisor}
            opaque = {(f"{type(operator).__name__}{sorted(rest.items()), divisor}",): 1}
            if isinstance(operator, ast.Mod):
                return opaque if any(rest) else rest
            return add({key: factor // divisor for key, factor in left.items()}, opaque if any(rest) else {})
    raise AssertionError(ast.dump(node))


class Claim:
    def __init__(self, text, values=None):
        tree = ast.parse(text, mode="eval").body
        self.text, self.is_equation = text, isinstance(tree.ops[0], ast.Eq)
        self.left, self.right = (evaluate(side, values or {}) for side in (tree.left, *tree.comparators))
        self.gap = add(self.left, self.right, -1)
        self.is_false = set(self.gap) == {()} if self.is_equation else not self.gap


def quotient(dividend, divisor):
    """Exact division, or None."""

    def leading(polynomial):
        return min(polynomial, key=lambda key: (-len(key), key))

    result = {}
    while dividend:
        if not divisor or Counter(leading(divisor)) - Counter(leading(dividend)):
            return None
        top, bottom = leading(dividend), leading(divisor)
        term = {
            tuple(sorted((Counter(top) - Counter(bottom)).elements())): Fraction(
                dividend[top], divisor[bottom]
            )
        }
        result, dividend = add(result, term), add(dividend, multiply(term, divisor), -1)
    return result


def same(one, other):
    """Whether two polynomials are 0 together, one being a number times the other."""
    return one == other or set(quotient(one, other) or ()) == {()}


def shown_nonzero(polynomial, claims):
    """Whether it divides a power of the product of what `claims` say is nonzero."""
    assert not any(claim.is_equation for claim in claims)
    known = ONE
    for claim in claims:
        known = multiply(known, claim.gap)
    power = ONE
    for _ in range(max(map(len, polynomial), default=0)):
        power = multiply(power, known)
    return quotient(power, polynomial) is not None


def is_root(claim, of):
    left, right = claim.left, claim.right
    for _ in range(64):
        left, right = multiply(left, claim.left), multiply(right, claim.right)
        if (left, right) == (of.left, of.right):
            return all(factor > 0 for factor in [*claim.left.values(), *claim.right.values()])
    return False


def follows_by_substitution(claim, used):
    """The last step used may be the equation that was substituted into, or came of substituting."""

    def is_definition(step):
        return [(len(key), factor) for key, factor in step.left.items()] == [(1, 1)]

    def values(definitions):
        assert all(map(is_definition, definitions))
        return {name: definition.right for definition in definitions for (name,) in definition.left}

    *first, last = used
    if is_definition(last):
        substituted = Claim(claim.text, values(used))
        if substituted.left in (claim.right, substituted.right):
            return True
    return same(Claim(claim.text, values(first)).gap, last.gap) or same(
        Claim(last.text, values(first)).gap, claim.gap
    )


def follows(claim, rule, used):
    if not claim.is_equation:
        if rule == "positive":
            terms = [{key: 1} for key in claim.gap]
            return min(claim.gap.values()) > 0 and any(shown_nonzero(term, used) for term in terms)
        tie, *nonzero = used
        return (rule, tie.is_equation) == ("nonzero", True) and any(
            shown_nonzero(side, nonzero) and quotient(other, claim.gap) is not None
            for side, other in ((tie.left, tie.right), (tie.right, tie.left))
        )
    assert rule == "cancel" or all(step.is_equation for step in used)
    match rule, used:
        case "identity", []:
            return not claim.gap
        case "rearrange", [earlier]:
            return same(claim.gap, earlier.gap)
        case "apply", [tie]:
            return quotient(claim.gap, tie.gap) is not None
        case "continue", [earlier, tie]:
            return quotient(add(claim.gap, earlier.gap, -1), tie.gap) is not None
        case "cancel", [earlier, *nonzero] if earlier.is_equation:
            return shown_nonzero(quotient(earlier.gap, claim.gap) or {}, nonzero)
        case "root", [earlier]:
            return is_root(claim, earlier)
        case "unit", [earlier]:
            rest = quotient(earlier.left, claim.left)
            factors = [*rest.values(), *claim.left.values()]
            return claim.right == earlier.right == ONE and all(f > 0 and f == int(f) for f in factors)
        case "summand", [earlier]:
            return (
                not (claim.right or earlier.right)
                and min(earlier.left.values()) > 0
                and claim.left.items() <= earlier.left.items()
            )
        case "substitute", [_, *_]:
            return follows_by_substitution(claim, used)
    return False


def check(record, givens, goal):
    """`givens` and `goal` are claims as text, such as `a*b == c` and `a != 0`."""
    allowed = [(claim.is_equation, claim.gap) for claim in map(Claim, givens)]
    claims, supposed = [None], [None]
    for number, step in enumerate(record["steps"], 1):
        claim, rule, uses = Claim(step["claim"]), step["rule"], step["uses"]
        assert all(0 < use < number for use in uses), step
        depends = [polynomial for use in uses for polynomial in supposed[use]]
        if rule == "given":
            assert (claim.is_equation, claim.gap) in allowed and step["origin"], step
        elif rule == "suppose":
            assert not claim.is_equation, step
            depends = [claim.gap]
        elif rule == "cases":
            assert claim.is_equation, step
            ends = [
                u
                for u in uses
                if claims[u].is_false or (claims[u].is_equation and claims[u].gap == claim.gap)
            ]
            for side in filter(None, (claim.left, claim.right)):
                assert any(all(polynomial == side for polynomial in supposed[end]) for end in ends), step
            depends = []
        else:
            assert follows(claim, rule, [claims[use] for use in uses]), step
        claims.append(claim)
        supposed.append(depends)
    assert claims[-1].is_equation and claims[-1].gap == Claim(goal).gap and not supposed[-1]
