"""Tells the lines of a log that start IR from those that do not."""

from __future__ import annotations

import re

from logicmatch.formats.mlir.banners import TITLE_DECORATION
from logicmatch.formats.mlir.read.statements import RESULTS

_SYMBOL = r'@(?:"[^"\n]*"|[\w$.]++)'
_DOTTED = r"[A-Za-z_]\w*+\.[\w$.]++"
MODULE = re.compile(
    rf'(?:builtin\.)?module\s*+(?:{_SYMBOL}\s*+)?(?:attributes\b|\{{|\Z)|"(?:builtin\.)?module"\s*\('
)
_REGION_START = rf'\{{\s*+(?:\^\w|%\w|return\b|func |module\b|{_DOTTED}\s|"[\w.]+"\(|\}}\s*$)'
_WRAPPED = r"(?:\n +(?:requires|attributes)\b.{0,2000}?)?"
# A dotted name alone could be a file's. Where the text ends early, it is an op that was cut short.
OP = re.compile(
    # A function; an op with results; an op in the generic form.
    rf"(?:\w+\.)*func\s*+(?:\w++\s*+)*{_SYMBOL}\s*+(?:[(<]|\Z)|func\.func\b"
    rf'|{RESULTS}\s*=\s*+(?:{_DOTTED}|"[^"\s]*+(?:"\s*\(|"?\s*\Z)|(?:constant|unrealized_conversion_cast)\b|\w*\s*\Z)'
    r'|"[\w$.-]+"\s*\(\s*+(?:%|\)\s*[\[<({:]|\)?\s*\Z)'
    # A dotted name, and then a symbol, an operand, attributes or a region, or a type.
    rf'|{_DOTTED}(?:(?:(?:\s+(?:public|private|nested|mutable))*+\s*|(?: +[\w"]+){{1,3}} +)@(?:[A-Za-z_"]|\s*\Z)'
    rf'|(?: +[\w"]+)?\s*+[(<]?(?!{RESULTS}\s*=\s*[A-Za-z_"])%(?:[\w$]|\s*\Z)'
    rf"|\s+attributes\s*\{{|(?:[ (].{{0,2000}}?)?{_WRAPPED}\s*{_REGION_START}"
    r"| .{0,500}: (?:![\w.]|\(.{0,500}\) -> |(?:tensor|memref|vector)<|(?:[if]\d+|index)$))",
    re.MULTILINE,
)
_DIAGNOSTIC = re.compile(r"(?:\S.*?: )?(?:error|warning|note|remark): ")
_AFTER_LABEL = re.compile(
    r' (?:"(?:builtin\.module|func\.func)"\(\)|module (?:@\S+ )?(?:attributes .{0,2000})?\{$)'
)
_CARET = re.compile(r"\n *~*\^~*(?=\n|\Z)")
# Within an op that is printed, only labels and the braces between regions start a line.
_QUOTED_OP_REST = re.compile(r"(?>\n(?:[ ^].*|\}.*\{(?=\n)|(?=\n)))*+(?:\n\}.*)?")
_NEXT_MODULE = re.compile(r'\n(?:(?:builtin\.)?module (?:@|attributes| ?\{)|"builtin\.module")')
_CLOSING_LINE = re.compile(r"^\}.*(?<!\{)$", re.MULTILINE)
_LOOKS_LIKE_CODE = re.compile(r"[})\]^]|.*?%[\w$]++ *[=,:)]|return(?: %|$)|.*: \(.{0,500}\) -> ")


def line_end(text: str, start: int) -> int:
    return text.find("\n", start) % (len(text) + 1)


def is_indented(text: str, offset: int) -> bool:
    return text.startswith(" ", text.rfind("\n", 0, offset) + 1)


def words_end(text: str, start: int) -> int:
    """The end of a line of prose, or of the label that `print("after fusion:", module)` puts before a dump."""
    end = line_end(text, start)
    labelled = _AFTER_LABEL.search(text, start + 1, end)
    return labelled.start() if labelled else end


def echo_end(text: str, start: int) -> int | None:
    """The end of a source line that a diagnostic echoes, and of the caret below it."""
    caret = _CARET.match(text, line_end(text, start))
    return caret.end() if caret else None


def diagnostic_end(text: str, start: int, reads_quoted_ops: bool) -> int | None:
    """The end of a diagnostic, with the op that it prints."""
    end = line_end(text, start)
    if not _DIAGNOSTIC.match(text, start, min(end, start + 1000)):
        return None
    if text.endswith("current operation:", start, end) and not reads_quoted_ops:
        end = line_end(text, min(end + 1, len(text)))
    if text.endswith("({", start, end) and (rest := _QUOTED_OP_REST.match(text, end)):
        return rest.end()
    return end


def title(line: str) -> str:
    """A line of prose as a title. Empty for a stray line of code."""
    return "" if _LOOKS_LIKE_CODE.match(line) else line.strip(TITLE_DECORATION)


def next_module(text: str, start: int, stop: int) -> int:
    """The offset to go on from after a fault: the next module that starts a line, or its aliases or title."""
    found = _NEXT_MODULE.search(text, start, stop)
    if not found:
        return stop
    resume = found.start()
    while (above := text.rfind("\n", start, resume)) >= 0:
        line = text[above + 1 : resume]
        if line and line[0] not in "#!":
            return above if not line[0].isspace() and title(line) else resume
        resume = above
    return resume


def fragment_end(text: str, start: int) -> int:
    """The end of a module whose start is missing, from a brace in it that closes nothing."""
    closing = _CLOSING_LINE.search(text, start, next_module(text, start, len(text)))
    return closing.end() if closing else line_end(text, start)
