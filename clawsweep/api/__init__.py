"""The calls that every front end uses. `docs/api.md` describes them.

A name's module is imported on first use, so that a command pays only for what it calls.
"""

from importlib import import_module
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from clawsweep.api.fixes import fix, fix_all, open_pr, revalidate, undo
    from clawsweep.api.lookups import look_up
    from clawsweep.api.maps import map
    from clawsweep.api.reports import report
    from clawsweep.api.results import Filters, dispute, finding, findings, triage
    from clawsweep.api.reviews import ChangeChoice, FeatureChoice, ReviewRequest, preview, read_sarif, review
    from clawsweep.errors import ClawsweepError
    from clawsweep.progress import Progress
    from clawsweep.providers.settings import ProviderChoice
    from clawsweep.workspace import open_workspace

_HOMES = {
    "api.fixes": ("fix", "fix_all", "open_pr", "revalidate", "undo"),
    "api.lookups": ("look_up",),
    "api.maps": ("map",),
    "api.reports": ("report",),
    "api.results": ("Filters", "dispute", "finding", "findings", "triage"),
    "api.reviews": ("ChangeChoice", "FeatureChoice", "ReviewRequest", "preview", "read_sarif", "review"),
    "errors": ("ClawsweepError",),
    "progress": ("Progress",),
    "providers.settings": ("ProviderChoice",),
    "workspace": ("open_workspace",),
}
__all__ = [
    "ChangeChoice",
    "ClawsweepError",
    "FeatureChoice",
    "Filters",
    "Progress",
    "ProviderChoice",
    "ReviewRequest",
    "dispute",
    "finding",
    "findings",
    "fix",
    "fix_all",
    "look_up",
    "map",
    "open_pr",
    "open_workspace",
    "preview",
    "read_sarif",
    "report",
    "revalidate",
    "review",
    "triage",
    "undo",
]

if not TYPE_CHECKING:

    def __getattr__(name: str) -> Any:
        for home, names in _HOMES.items():
            if name in names:
                return getattr(import_module(f"clawsweep.{home}"), name)
        raise AttributeError(f"module {__name__} has no attribute {name}")
