"""For each of these text formats, a regex for its names, locations and comments: what `diff` is blind to."""

import re

_STRING = r'"(?:[^"\\\n]|\\.)*"'
_IN_BRACKETS = rf'\((?:{_STRING}|[^()"]|\((?:{_STRING}|[^()"]|\((?:{_STRING}|[^()"])*\))*\))*\)'


def _mlir(text):
    aliases = "|".join(map(re.escape, re.findall(r"^[#!][\w$-]+(?= =)", text, re.MULTILINE))) or "#loc"
    return (
        rf"//.*|^#loc.*|\bloc{_IN_BRACKETS}|[%^][\w$.#-]+|@(?:{_STRING}|[\w$.-]+)|(?:{aliases})(?![\w.])"
        rf'|dialect_resources: \{{\s*\w+|sym_name = {_STRING}|(?<=dense_resource<)\w+|^ *\w+: "0x\w{{8}}|\b[ds]\d+\b'
    )


def _hlo(text):
    names = "|".join(
        map(re.escape, re.findall(r"^\s*(?:ROOT |ENTRY )?([\w.-]+)(?= = | [({])", text, re.MULTILINE))
    )
    return (
        rf'/\*.*?\*/|//.*|metadata=\{{(?:{_STRING}|[^"}}])*\}}|%[\w.-]+|(?<=HloModule )[^\s,]+|[\w.-]+(?=: )'
        rf"|^(?:File\w+|FunctionNames|StackFrames|\d+ .*)$|(?<![\w.-])(?:{names or '%'})(?![\w.(-])"
    )


def _pir(text):
    return (
        r"^=.*|%[\w.]+|//.*|\[id:\d+\]|\(op_\d+\)|\bS\d+\b|origin_id:[^,}]*"
        rf"|\b(?:\w+_)?name:(?:\(\w+\))?{_STRING}|op_callstack:\[.*?\"\]"
    )


def _saved_pir(text):
    return (
        r'"[%#]":(?:-?\d+|"(?:block|region)_\d+")|(?<=,)"[^"]*"(?=\],"DA")'
        r'|\{"AT":\{"#":"0\.a_\w+","D":(?:"[^"]*"|\d+)\},"N":"(?:(?:\w+_)?name|origin_id)"\}'
    )


def _relax(text):
    # A variable is a word that is no member, keyword or callee. Symbols may stand in strings.
    symbols = "|".join(re.findall(r"(\w+) = (?:TypeVar|[IT]\.\w+)\(", text)) or "cls"
    return (
        rf"\b(?:{symbols})\b|"
        r'#.*|metadata\["[\w.]+"\]\[\d+\]|\bcls\b[\w.]*|\b(?:def|class) \w+|(?<=block\()"[^"]*"'
        r'|^\w+ = (?:TypeVar|[IT]\.\w+)\(.*|(?<![\w."])(?!True|False|None)[A-Za-z_]\w*\b(?![.(=])'
    )


def _relay(text):
    return (
        r"//.*|#\[version.*|[%@](?:[^\s,:;=()\[\]{}]|:(?!\s))+|(?<=/\* )ty|span=.*?\*/|/\*(?! ty=)[\s\S]*?\*/"
        r"|meta\[[\w.]+\]\[\d+\]"
    )


def skipped(text, format):
    if format == "pir" and '"base_code"' in text:
        return _saved_pir(text)
    return {"mlir": _mlir, "hlo": _hlo, "pir": _pir, "relax": _relax, "relay": _relay}[format](text)
