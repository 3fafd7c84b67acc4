"""The findings of `lint` in SARIF 2.1.0, which code-scanning services read."""

from __future__ import annotations

import json
from collections.abc import Sequence
from hashlib import sha256
from importlib.metadata import version
from pathlib import Path
from typing import Any
from urllib.parse import quote

from logicmatch.base import files
from logicmatch.costing.job import plain
from logicmatch.ir.parts import Op
from logicmatch.linting.finding import Finding
from logicmatch.linting.rules import Rule

KIND = files.Kind("SARIF report", rb'(?s)\s*\{.*"(?:runs|\$schema)"\s*:\s*(?:\[|"[^"]*sarif)')
_SCHEMA = "https://docs.oasis-open.org/sarif/sarif/v2.1.0/errata01/os/schemas/sarif-schema-2.1.0.json"


def result(finding: Finding) -> dict[str, Any]:
    others = dict.fromkeys(op.source for op in finding.ops if op.source is not finding.op.source)
    identity = repr(
        (finding.rule, finding.function.name, finding.op.name, [call.name for call in finding.op.via])
    )
    return {
        "ruleId": finding.rule,
        "level": "warning",
        "message": _message(f"{finding.op.name} = {finding.op.kind}: {finding.message}"),
        "locations": [_location(finding.op, finding)],
        "relatedLocations": [{"id": at, **_location(op, finding)} for at, op in enumerate(others)],
        "partialFingerprints": {"op/v1": sha256(identity.encode()).hexdigest()},
        "properties": {
            "fixable": finding.fixable,
            "flops": plain(finding.flops),
            "bytes": plain(finding.bytes),
        },
    }


def _message(text: str) -> dict[str, str]:
    """Brackets would make a link of a name, and braces a placeholder."""
    for mark in "\\[]":
        text = text.replace(mark, f"\\{mark}")
    return {"text": text.replace("{", "{{").replace("}", "}}")}


def _location(op: Op, finding: Finding) -> dict[str, Any]:
    path = Path(finding.graph.file)
    uri = path.as_uri() if path.is_absolute() else quote(path.as_posix(), errors="surrogateescape")
    physical: dict[str, Any] = {"artifactLocation": {"uri": uri}}
    if op.line:
        physical["region"] = {"startLine": op.line}
    logical = {"name": op.name, "fullyQualifiedName": f"{finding.function.name}/{op.name}"}
    return {"physicalLocation": physical, "logicalLocations": [logical]}


def save(
    path: str, rules: Sequence[Rule], results: Sequence[Any], warnings: Sequence[str], errors: Sequence[str]
) -> None:
    told = [("warning", text) for text in warnings] + [("error", text) for text in errors]
    driver = {"name": "logicmatch", "version": version("logicmatch"), "rules": list(map(_descriptor, rules))}
    invocation = {
        "executionSuccessful": not errors,
        "toolExecutionNotifications": [{"level": level, "message": _message(text)} for level, text in told],
    }
    run = {"tool": {"driver": driver}, "invocations": [invocation], "results": results}
    report = {"$schema": _SCHEMA, "version": "2.1.0", "runs": [run]}
    files.write_whole(path, f"{json.dumps(report)}\n".encode(), KIND)


def _descriptor(rule: Rule) -> dict[str, Any]:
    texts = {"shortDescription": rule.summary, "fullDescription": rule.why, "help": rule.fix}
    return {"id": rule.name, **{key: {"text": text} for key, text in texts.items() if text}}
