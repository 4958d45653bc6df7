"""Gathers the code outside a unit that its reviewer would look up. To add a source, add a function to SOURCES."""

from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass, field

from clawsweep.changes.units import Unit
from clawsweep.context import changed_together, dependencies, dependents, leftovers, lookalikes, new_members, relatives
from clawsweep.context.snippets import BROKEN_USE, CALLER, LEAST, Snippet
from clawsweep.context.subject import Subject
from clawsweep.source.index import Index

__all__ = ["BROKEN_USE", "CALLER", "SOURCES", "Snippet", "UnitWithContext", "with_context"]

SOURCES: tuple[Callable[[Subject], Iterable[Snippet]], ...] = (
    dependencies.declarations_of_used_names,
    dependencies.declarations_of_other_calls,
    dependencies.rest_of_a_long_function,
    dependencies.enclosing_and_imports,
    dependencies.field_writers,
    dependents.uses_that_may_break,
    dependents.callers_and_tests,
    relatives.overrides_and_twins,
    dependents.importers_of_a_moved_file,
    dependents.uses_in_other_languages,
    new_members.implementations_that_lack_a_method,
    new_members.lists_that_lack_a_value,
    new_members.calls_that_lack_a_field,
    leftovers.unresolved_mentions,
    leftovers.references_as_data,
    leftovers.vanished_words,
    leftovers.outdated_documents,
    lookalikes.lines_like_the_replaced,
    lookalikes.calls_like_the_abandoned,
    changed_together.files_changed_together,
)


@dataclass(eq=False)
class UnitWithContext(Unit):
    context: list[Snippet] = field(default_factory=list)


def with_context(bare: Sequence[Unit], index: Index) -> list[UnitWithContext]:
    """Returns each unit with its context. That depends on no other unit, so that its cache key does not either."""
    units = [UnitWithContext(unit.file, unit.rows, list(unit.notes)) for unit in bare]
    subjects = [Subject(unit, index) for unit in units]
    if not index.name_table:
        index.mentions({name for subject in subjects for name in subject.names_to_search()})
    index.mentions({name for subject in subjects for name in subject.removed_names}, in_documents=True)
    for unit, subject in zip(units, subjects, strict=True):
        found = dict.fromkeys(snippet for source in SOURCES for snippet in source(subject) if snippet.rank >= LEAST)
        unit.context = [
            snippet
            for snippet in found
            if snippet.file is not unit.file.new or not unit.shown.issuperset(range(snippet.start, snippet.end + 1))
        ]
    return units
