"""Takes off what terminals and loggers add to a dump. Line numbers stay as they were."""

import re

_COLOUR = r"\x1b(?:\[[0-9;?]*[A-Za-z]|\(B)"

_LEVEL = r"(?:TRACE|DEBUG|INFO|NOTICE|WARNING|WARN|ERROR|CRITICAL)"
_CLOCK = r"\d\d:\d\d:\d\d(?:[.,]\d+)?(?:Z|[+-]\d\d:?\d\d)?"
_TIME = rf"(?:(?:\d{{4}}[-/]\d\d[-/]\d\d|\d\d/\d\d/\d{{4}})[T ])?{_CLOCK}"
_SOURCE = r"[\w./\\-]+\.(?:cc|cpp|cu|h|py):\d+"
_LOGGER = r"(?:root|__main__|\w+\.[\w.]+)"
# Each takes at most one space after it, so that the dump's own indentation survives.
_PREFIXES = (
    rf"[DIVWEF]\d{{4,8}} {_CLOCK} +\d+ {_SOURCE}\](?: \[[\d/_!-]+\])?(?: \[__\w+\])?",  # glog, TORCH_LOGS
    rf"{_TIME}: [DIWEF] {_SOURCE}\]",  # TensorFlow
    rf"\[{_TIME}\] \[ *{_LEVEL}\](?: {_SOURCE})? -",  # Paddle
    rf"\[{_TIME}\](?: \[[\w.-]+\])? \[{_LEVEL.lower()}\]",  # spdlog
    rf"\[{_TIME}\](?:(?: {_LEVEL})? {_SOURCE}:(?: (?:Info|Debug|Warning):)?)?",  # TVM, MLC, Jenkins
    rf"{_TIME}(?: - [\w.]+)? - {_LEVEL} -(?: [\w.]+ -(?= |$))?",  # the logging cookbook
    rf"{_TIME} \| {_LEVEL} *\|(?: \S+ -)?",  # loguru
    rf"{_TIME} (?:[\w.]+ {_LEVEL}\b:?|\[{_LEVEL}\] {_LOGGER}:(?= |$))",
    rf"{_TIME}(?: +{_LEVEL}\b(?: +\[[\w.:-]+\]| {_LOGGER}:(?= |$)|:)?|:)?",
    rf"{_LEVEL} \d\d-\d\d {_CLOCK} \[?{_SOURCE}\]",  # vLLM
    rf"\[{_LEVEL}\|{_SOURCE}\] {_TIME} >>",  # transformers
    rf"{_LEVEL} +[\w.]+:{_SOURCE}",  # pytest's captured log
    rf"{_LEVEL}:",
    rf"\[{_LEVEL} *\]:?",
    r"\[(?:rank|default)\d+\]:|\(\w+ pid=\d+\)",  # torchrun, Ray
    r"[\w.-]+[-_]\d+ +\||#\d+ \d+\.\d+(?= |$)",  # docker compose, docker build
    r"\[pod/[\w./-]+\]",  # kubectl
    rf"[A-Z][a-z]{{2}} [ \d]\d {_CLOCK} \S+ [\w.-]+\[\d+\]:",  # syslog
    rf"\w[^\t\n]*+\t[^\t\n]++\t\ufeff?{_TIME}",  # gh run view --log
)
_BASIC_CONFIG = rf"{_LEVEL}:[\w.]+:"  # logging's default has no space after it
# These open with a newline, which the regex engine skips to, so that most lines cost next to nothing.
_UNINDENTED = r"(?=[^ }%\n])(?![a-z_]++\(\d)"  # and no numbered value or fact
_PREFIX = rf"(?m)\n{_UNINDENTED}(?:{_BASIC_CONFIG}|(?:{'|'.join(_PREFIXES)}) ?)+"
# What `print("after fusion:", module)` puts on a dump's first line.
_LABEL = (
    r"\w[\w .,'/#:-]{0,100}: "
    r'(?=module (?:@|\{|attributes)|func\.func |#\w+ = |def @|#\[version|HloModule |<$|\{"base_code")'
)
_TRAILING_SPACE = r"(?<=[^\S\n]\n)"
# Every prefix has one of these marks. Most dumps have none, and are spared compiling and trying the prefixes.
_HEAD = 300
_MARK = rf"[\[(]|#\d|{_LEVEL}|.{{0,{_HEAD - 10}}}?(?:\d:\d\d:\d|[\t|])"
_UNCLEAN = re.compile(rf"(?m)\n(?:{_TRAILING_SPACE}|{_UNINDENTED}(?:{_MARK}|{_LABEL}))")


def clean(text: str) -> str:
    """The text with plain newlines and spaces, and no colour codes, log prefixes or trailing spaces."""
    text = without_terminal_codes(text)
    if "\xa0" in text:  # as copied from a web page
        text = re.sub(r'("(?:[^"\\\n]++|\\.)*+")|\xa0', lambda found: found[1] or " ", text)
    if not (_UNCLEAN.match(f"\n{text[:_HEAD]}") or _UNCLEAN.search(text) or _ends_in_space(text)):
        return text
    text = re.sub(rf"(?m)\n{_UNINDENTED}{_LABEL}", "\n", re.sub(_PREFIX, "\n", f"\n{text}"))[1:]
    if _ends_in_space(text) or re.search(rf"\n{_TRAILING_SPACE}", text):
        text = "\n".join(map(str.rstrip, text.split("\n")))
    return text


def without_terminal_codes(text: str) -> str:
    """The text with plain newlines and no colour codes. Its line numbers are the cleaned text's."""
    if "\x1b" in text:
        text = re.sub(_COLOUR, "", text)
    if "\r" in text:
        text = re.sub(r"\r+\n?", "\n", text)
    return text


def _ends_in_space(text: str) -> bool:
    return text[-1:].strip("\n").isspace()
