"""The mock's answers in a review, a map and a health check."""

import json
import re
from typing import Any

from clawsweep.providers.base import Request
from clawsweep.providers.mock import MARKER

_HEADING = re.compile(r"## (.*?)(?: \((?:new file|renamed from .*|deleted.*)\))?")
_LINE = re.compile(r"(\d+)([+ ]) (.*)")


def answer_review(request: Request) -> dict[str, Any]:
    """One finding for each line under review that holds the marker."""
    code = request.prompt.partition("\n# Code under review\n")[2].partition("\n\n# ")[0]
    cleanup = "deleted or simplified" in request.prompt.partition("\n")[0]
    findings, path = [], ""
    for row in code.split("\n"):
        if heading := _HEADING.fullmatch(row):
            path = json.loads(heading[1]) if re.fullmatch(r'".*\\.*"', heading[1]) else heading[1]
        elif (line := _LINE.fullmatch(row)) and MARKER in line[3]:
            findings.append(
                {
                    "evidence": [{"path": path, "startLine": int(line[1]), "quote": line[3].strip()}],
                    "reasoning": f"The line is marked {MARKER}.",
                    "reproduction": "Run the marked line.",
                    "title": "Marker bug found",
                    "category": "maintainability" if cleanup else "bug",
                    "severity": "high",
                    "confidence": "high",
                    "recommendation": "Correct the line and remove the marker.",
                    "preexisting": line[2] != "+",
                    "repeats": None,
                }
            )
    return {"findings": findings, "resolved": [], "need": []}


def answer_verify(request: Request) -> dict[str, Any]:
    """The mock refutes nothing."""
    return {"verdicts": []}


def answer_map(request: Request) -> dict[str, Any]:
    """The mock proposes a feature for each top-level folder in the list of files."""
    folders: dict[str, list[str]] = {}
    for line in request.prompt.split("\n"):
        if line.startswith('{"path"'):
            path = json.loads(line)["path"]
            folders.setdefault(path.partition("/")[0] if "/" in path else "root", []).append(path)
    return {"features": [_feature(folder, files) for folder, files in folders.items()]}


def _feature(folder: str, files: list[str]) -> dict[str, Any]:
    about = {"title": f"Mock feature {folder}", "summary": f"The files in {folder}.", "kind": "library"}
    return about | {"entryFile": files[0], "files": files, "trustBoundaries": []}


def answer_doctor(_: Request) -> dict[str, bool]:
    """The answer to `doctor`'s trial call."""
    return {"ready": True}
