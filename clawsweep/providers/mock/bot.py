"""The mock's answers to the maintainer bot."""

import re
from typing import Any

from clawsweep.providers.base import Request
from clawsweep.providers.mock import MARKER


def answer_sweep(request: Request) -> dict[str, Any]:
    """Keeps every item open, and calls it a bug where the code shown has the marker."""
    marked = MARKER in request.prompt.partition("\n# Code on main\n")[2]
    sureness = "high" if marked else "low"
    work = {
        "itemCategory": "bug" if marked else "unclear",
        "reproductionStatus": "source_reproducible" if marked else "unclear",
        "reproductionConfidence": sureness,
        **dict.fromkeys(["requiresNewFeature", "requiresNewConfigOption", "requiresProductDecision"], False),
        "autoImplementationCandidate": "strict_bug" if marked else "none",
        "visionFit": "unknown",
        "implementationComplexity": "small" if marked else "unknown",
        "candidate": "queue_fix_pr" if marked else "none",
        "confidence": sureness,
        "prompt": f"Remove the {MARKER} marker." if marked else "",
        "validation": [f"No {MARKER} marker is left."] if marked else [],
        **{name: [] for name in ("visionFitEvidence", "likelyFiles", "clusterRefs")},
    }
    return {
        "summary": f"The code that the item names has {'a' if marked else 'no'} {MARKER} marker.",
        "decision": "keep_open",
        "closeReason": "none",
        "closeComment": "",
        "confidence": sureness,
        "securityConcern": False,
        "work": work,
        **dict.fromkeys(["duplicateOf", "fixedRelease", "fixedSha"]),
        **{name: [] for name in ("needs", "evidence", "risks")},
    }


def answer_intake(request: Request) -> dict[str, Any]:
    """An issue with the marker is a bug; any other is left to a person."""
    marked = MARKER in request.prompt.partition("\n# The issue to sort")[2]
    return {
        "reasoning": f"The issue has {'a' if marked else 'no'} {MARKER} marker.",
        "classification": "bug" if marked else "uncertain",
        "confidence": "high" if marked else "low",
        "suggestedArea": None,
        "duplicateOf": None,
        "clarifyingQuestions": [],
    }


def answer_digest(request: Request) -> dict[str, Any]:
    """Recommends the first items of the lists."""
    numbers = list(dict.fromkeys(map(int, re.findall(r"^> - #(\d+)", request.prompt, re.MULTILINE))))
    actions = [{"text": "Have a look at", "numbers": [number]} for number in numbers[:2]]
    return {"overview": f"Items listed: {len(numbers)}.", "patterns": [], "actions": actions}


def answer_pull_summary(request: Request) -> dict[str, Any]:
    """A pull request is risky if its diff has the marker."""
    marked = MARKER in request.prompt.partition("\n# Diff\n")[2]
    return {
        "summary": f"The diff has {'a' if marked else 'no'} {MARKER} marker",
        "risk": "high" if marked else "low",
        "testsPresent": "n/a",
        "scopeMatch": "no_linked_issue" if "\nIt names no issue.\n" in request.prompt else "matches",
        "aiSmell": None,
        "concerns": [],
    }


def answer_implement_plan(request: Request) -> dict[str, Any]:
    """Plans to remove the marker from the code shown, and takes an issue without one for fixed."""
    marked = MARKER in request.prompt.partition("\n# Code\n")[2]
    return {
        "reasoning": f"The code that the issue names has {'a' if marked else 'no'} {MARKER} marker.",
        "verdict": "implement" if marked else "already_fixed",
        "title": "Remove the marker",
        "steps": f"Remove the {MARKER} marker.",
        "needs": [],
        "changesBehaviour": False,
    }
