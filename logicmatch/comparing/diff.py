"""The `diff` command's work: loads two graphs, two dumps or the two sides of a pass, and compares them."""

from __future__ import annotations

from logicmatch.base import collector
from logicmatch.base.errors import LogicmatchError
from logicmatch.comparing.changes import Change, Difference, Occurrence
from logicmatch.comparing.difference import structural
from logicmatch.dumps.loading import LoadOptions, load, open_log, prepared
from logicmatch.ir.graph import Graph


@collector.paused()
def diff(
    old: object, new: object = None, *, pass_: int | str | None = None, weights: bool = True
) -> Difference:
    """What changed from `old` to `new`, each a graph or anything that `load` takes; or in one pass of the log `old`.

    Without `weights`, only the elements of scalars and of short lists of sizes are compared.
    Graphs of two IRs are compared by how many of each idiom and portable op they have, and are never the same.
    """
    if new is None:
        old, new = around_pass(old, LoadOptions(pass_=pass_))
    first, second = (one if isinstance(one, Graph) else load(one, pass_=pass_) for one in (old, new))
    if len({first.format, second.format} - {"facts", ""}) > 1:
        return _by_meaning(first, second)
    return structural(first, second, weights)


def _by_meaning(old: Graph, new: Graph) -> Difference:
    from logicmatch.scanning.job import census

    before, after = census(old), census(new)
    if not (before or after):
        raise LogicmatchError(
            f"these are dumps of two IRs, {old.format} and {new.format}, and neither has an idiom or a portable op",
            advice="Compare two dumps of one IR. `logicmatch scan --list` says what is known across IRs.",
        )
    counts = {
        name: after[name] - before[name] for name in sorted(before | after) if after[name] != before[name]
    }
    changes = [
        Change(
            "meaning",
            f"{name}(...)" * (change < 0),
            f"{name}(...)" * (change > 0),
            [Occurrence((), ())] * abs(change),
            [name] * (change < 0),
            [name] * (change > 0),
            f"{before[name]:,} in {old.format}, {after[name]:,} in {new.format}",
        )
        for name, change in sorted(counts.items(), key=lambda entry: -abs(entry[1]))
    ]
    warning = (
        f"{old.format} and {new.format} are two IRs, so only the numbers of idioms and portable ops are compared: "
        "not edges, types or weights"
    )
    meanings = {name: (before[name], after[name]) for name in sorted(before | after)}
    return Difference(changes, counts, [warning], meanings, [warning])


def around_pass(dump: object, load_options: LoadOptions) -> tuple[Graph, Graph]:
    """The states before and after a pass; or before one pass and after another."""
    first = load_options.pass_ if load_options.before is None else load_options.before
    last = load_options.before if load_options.pass_ is None else load_options.pass_
    if first is None or last is None:
        raise LogicmatchError(
            "there is nothing to compare this with",
            advice="Name a second dump; or, of a log, a pass with --pass. `logicmatch passes LOG` lists them.",
        )
    log = open_log(dump, load_options.format, load_options.infer)
    states = log.state(first, load_options.program, is_before=True), log.state(last, load_options.program)
    old, new = (
        prepared(one, load_options.ties, load_options.nonzero, load_options.infer, load_options.inline)
        for one in states
    )
    return old, new
