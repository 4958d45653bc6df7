"""Elixir: Mix projects, their contexts, and the web layer of Phoenix."""

from collections.abc import Iterator
from pathlib import Path

from clawsweep.mapping.ecosystem import Ecosystem, Package, Seed, argument, below, folder_of, run_in
from clawsweep.mapping.grouping import group_by
from clawsweep.mapping.queries import Query
from clawsweep.mapping.roles import Role, by_path
from clawsweep.mapping.tree import Tree

MIX = Query(Path(__file__).with_name("mix.scm"))
_ROLES = (
    Role(
        "Phoenix router and endpoint",
        "route",
        r"lib/\w+_web(?:/router|/endpoint)?\.ex|lib/\w+_web/plugs?[/.]",
        ["auth"],
    ),
    Role("Phoenix {}", "route", r"lib/\w+_web/(controllers|live|channels)/"),
    Role("Phoenix {}", "ui-flow", r"lib/\w+_web/(components|views|templates)/"),
    Role("Ecto migrations", "service", r"priv/\w+/migrations/", ["database"]),
    Role("Elixir runtime configuration", "config", r"config/", ["secrets"]),
    Role("Mix tasks", "cli-command", r"lib/mix/tasks/"),
    Role("Elixir scripts", "job", r"(?:scripts?|priv)/.*\.exs"),
)


def read_package(tree: Tree, manifest: str) -> Package:
    root, found = folder_of(manifest), tree.matches(manifest, MIX)
    needs = {match["dependency"][1:] for match in found}
    commands = {"typecheck": "mix compile", "format": "mix format --check-formatted", "test": "mix test"}
    commands |= {"lint": "mix credo"} if "credo" in needs else {}
    package = Package(
        next((match["app"][1:] for match in found if "app" in match), ""),
        manifest,
        {name: run_in(root, command) for name, command in commands.items()},
        "mix",
        sorted({name.removesuffix("_sql") for name in needs & {"phoenix", "ecto", "ecto_sql"}}),
    )
    package.test_command = lambda path: (
        run_in(root, f"mix test {argument(package.inside(path))}") if path.endswith("_test.exs") else None
    )
    return package


def contexts(_: Tree, package: Package) -> Iterator[Seed]:
    """Yields a seed for each folder in `lib/<app>`, with the module of the same name beside it."""
    top = package.path("lib", package.name)
    code = below(package.files, top)
    for name, files in group_by(code, lambda path: path[len(top) + 1 :].partition("/")[0].removesuffix(".ex")).items():
        if len(files) > 1:
            yield Seed(f"Elixir context {name}", "service", "elixir-context", f"{top}/{name}", files)


ECOSYSTEM = Ecosystem(
    "Elixir",
    ("mix.exs",),
    read_package,
    (by_path("elixir-role", *_ROLES), contexts),
    settings=r"\.(?:formatter|credo|iex)\.exs",
    suffixes=(".heex", ".eex"),
)
