"""Changes one token of a text dump at a time, to find the changes that `diff` does not see."""

import random
import re

import logicmatch
from logicmatch.base.errors import LogicmatchError
from logicmatch.formats.common.source import Source
from logicmatch.formats.reading import read

# Digits and letters are taken apart, so that a size or a width inside `4x8xf32` changes alone.
_TOKEN = r"(?P<token>\d+(?:\.\d*)?(?:[eE][-+]?\d+)?|[A-Za-z_]+|(?<= )[-+*/](?= ))"
_OTHER_OPERATOR = {"+": "*", "*": "+", "-": "+", "/": "*"}
_OTHER_WIDTH = {"16": "32", "32": "16", "64": "32"}


def tokens(text, skipped):
    """The tokens outside what the regex `skipped` finds: names, locations and comments."""
    found = re.finditer(f"(?:{skipped})|{_TOKEN}", text, re.MULTILINE)
    return [token for token in found if token["token"]]


def _changed(token, words, chance):
    if token in _OTHER_OPERATOR:
        return _OTHER_OPERATOR[token]
    if token[0].isdigit():
        # The first digit, as a later one may be lost in rounding.
        return _OTHER_WIDTH.get(token) or f"{int(token[0]) % 9 + 1}{token[1:]}"
    other = chance.choice(words)
    return other if other != token and chance.random() < 0.5 else f"{token}q"


def unseen_changes(text, skipped, count, seed=0, format=None):
    """Of `count` changes, those after which the dump still reads and `diff` finds no change, each with its line."""
    chance, old = random.Random(seed), read(Source("old", text.encode()), format)
    found, unseen = tokens(text, skipped), []
    words = sorted({token[0] for token in found if token[0][0].isalpha()})
    unchanged = logicmatch.diff(old, read(Source("new", text.encode()), format))
    assert found and not unchanged.changes
    uncompared = unchanged.uncompared
    for token in chance.sample(found, min(count, len(found))):
        start, end = token.span()
        changed = _changed(token[0], words, chance)
        try:
            new = read(Source("new", f"{text[:start]}{changed}{text[end:]}".encode()), old.format)
            difference = logicmatch.diff(old, new)
            if new.faults or difference.changes or difference.uncompared != uncompared:
                continue
        except LogicmatchError:
            continue
        line = text.count("\n", 0, start) + 1
        before, after = text[:start].rpartition("\n")[2][-50:], text[end:].partition("\n")[0][:30]
        unseen.append(f"{line}: {before}[[{token[0]} -> {changed}]]{after}")
    return unseen
