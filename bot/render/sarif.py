"""Findings as SARIF 2.1.0, for code-scanning dashboards and editors."""

import json
from collections.abc import Sequence
from urllib.parse import quote

from bot.render.json_report import Json, report_fields
from bot.report import Report

_LEVELS = {"P0": "error", "P1": "error", "P2": "warning", "P3": "note"}


def render_sarif(report: Report) -> str:
    fields = report_fields(report)
    return sarif_log(fields["findings"], fields["problems"])


def sarif_log(findings: Sequence[Json], problems: Sequence[str]) -> str:
    """`findings` are in the form of the JSON report."""
    rules = {
        finding["rule"]: {"id": finding["rule"], "properties": {"tags": [finding["category"]]}} for finding in findings
    }
    invocation = {
        "executionSuccessful": not problems,
        "toolExecutionNotifications": [{"level": "error", "message": _message(problem)} for problem in problems],
    }
    run = {
        "tool": {"driver": {"name": "opcritic", "rules": list(rules.values())}},
        "invocations": [invocation],
        "results": [_result(finding) for finding in findings],
    }
    log = {"$schema": "https://json.schemastore.org/sarif-2.1.0.json", "version": "2.1.0", "runs": [run]}
    return json.dumps(log, ensure_ascii=False, indent=2)


def _result(finding: Json) -> Json:
    paragraphs = filter(None, (finding["title"], finding["witness"], finding["body"]))
    result = {
        "ruleId": finding["rule"],
        "level": _LEVELS[finding["priority"]],
        "message": _message("\n\n".join(paragraphs)),
        "locations": [_location(finding["path"], finding["line"], finding["end_line"])],
        "relatedLocations": [
            {"id": number, "message": _message(place["note"]), **_location(place["path"], place["line"], place["line"])}
            for number, place in enumerate(finding["evidence"], 1)
        ],
        "partialFingerprints": {"opcritic/v1": finding["fingerprint"]},
        "properties": {key: finding[key] for key in ("priority", "category", "skill", "origin")},
    }
    if finding["suggestion"] is not None:
        place = _location(finding["path"], finding["line"], finding["end_line"])["physicalLocation"]
        replacement = {"deletedRegion": place["region"], "insertedContent": {"text": finding["suggestion"]}}
        change = {"artifactLocation": place["artifactLocation"], "replacements": [replacement]}
        result["fixes"] = [{"artifactChanges": [change]}]
    return result


def _location(path: str, line: int, end_line: int) -> Json:
    region = {"startLine": line, "endLine": end_line}
    return {"physicalLocation": {"artifactLocation": {"uri": quote(path)}, "region": region}}


def _message(text: str) -> Json:
    # SARIF reads `[text](target)` in a plain message as a link.
    return {"text": text.replace("](", "] (")}
