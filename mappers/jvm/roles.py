"""Finds the role of each class, such as controller or repository, by its annotations, supertypes and imports."""

import re
from collections.abc import Iterator
from pathlib import Path

from clawsweep.mapping.ecosystem import Entry, Package, Seed, stem_of
from clawsweep.mapping.queries import Match, Query, literals, nested
from clawsweep.mapping.roles import Role
from clawsweep.mapping.routes import METHODS, route_seeds, url, written
from clawsweep.mapping.tree import Tree

HERE = Path(__file__).parent
# Patterns are for a file's marks, one a line: `@Annotation`, `:Supertype`, `(ParameterType`, `main` and `import x.y`.
_ROLES = (
    Role(
        "Web entry points", "route", r"@(?:Rest)?Controller|@WebServlet|:HttpServlet|import io\.ktor\.server\.routing.*"
    ),
    Role(
        "Dependency injection",
        "config",
        r"@(?:Module|InstallIn|DependencyGraph|BindingContainer|ContributesTo|Provides)",
    ),
    Role("Android UI entry points", "ui-flow", r":\w*(?:Activity|Fragment)|@AndroidEntryPoint"),
    Role("ViewModels", "ui-flow", r":\w*ViewModel|@HiltViewModel"),
    Role("Compose UI", "ui-flow", r"@Composable"),
    Role("Jobs and listeners", "job", r"@(?:Scheduled|\w+Listener)|:(?:Coroutine)?Worker|:BroadcastReceiver"),
    Role(
        "Data access",
        "service",
        r"@(?:Entity|MappedSuperclass|Repository|Dao|Database)|:\w*Repository"
        r"|import (?:java\.sql|androidx\.(?:room|datastore))\..*",
        ["database"],
    ),
    Role(
        "External clients",
        "service",
        r"@(?:FeignClient|RegisterRestClient)"
        r"|import (?:retrofit2|okhttp3|java\.net\.http|io\.ktor\.client|org\.springframework\.web\.client)\..*",
        ["network", "external-api"],
    ),
    Role("Request handlers", "route", r"\((?:HttpServletRequest|ServerRequest|HttpExchange|ApplicationCall)"),
    Role("Application entry points", "cli-command", r"main|@SpringBootApplication|@HiltAndroidApp"),
    Role("Services", "service", r"@(?:Service|Component|ApplicationScoped)"),
    Role("Configuration", "config", r"@Configuration(?:Properties)?"),
)
_ANNOTATIONS = "|".join(
    sorted({one for role in _ROLES for one in re.findall(r"@((?:\([^)]*\)|[\w?])+)", role.pattern)})
)
_NEEDLES = (
    f"@(?:{_ANNOTATIONS}|Path)\\b".encode(),
    *(rb"Activity\b", rb"Fragment\b", rb"ViewModel\b", rb"Repository\b[<,{( ]", rb"Worker\b", rb"Receiver\b"),
    *(rb"main\(", rb"Servlet", rb"ServerRequest", rb"HttpExchange", rb"ApplicationCall"),
)
_MARKS = {".java": Query(HERE / "java-marks.scm", _NEEDLES), ".kt": Query(HERE / "kotlin-marks.scm", _NEEDLES)}
_MAPPINGS = {f"{method.title()}Mapping": method.upper() for method in METHODS} | {"RequestMapping": "ALL"}


def classes_by_role(tree: Tree, package: Package) -> Iterator[Seed]:
    matches = {
        path: tree.matches(path, query) for path in package.files if (query := _MARKS.get(path[path.rfind(".") :]))
    }
    marks = {path: _marks(tree, path, found) for path, found in matches.items()}
    served = [path for path in marks if re.search(r"(?m)^@(?:RestController|Controller|Path)$", marks[path])]
    served = [path for path in served if "@RegisterRestClient" not in marks[path]]
    yield from route_seeds("Web routes", "jvm-route", (one for path in served for one in _routes(path, matches[path])))
    for role in _ROLES:
        fits = re.compile(f"(?m)^(?:{role.pattern})$").search
        if files := [path for path in marks if fits(marks[path])]:
            entries = [Entry(path, stem_of(path)) for path in files] if role.kind == "cli-command" else []
            title = f"{role.title} of {package.name}" if package.root else role.title
            yield role.seed("jvm-role", package, files)._replace(title=title, entries=entries)


def _marks(tree: Tree, path: str, matches: list[Match]) -> str:
    signs = {"annotation": "@", "supertype": ":", "parameter": "(", "function": ""}
    marks = [sign + _simple(match[name]) for match in matches for name, sign in signs.items() if name in match]
    imports = facts.imports.splitlines() if (facts := tree.facts(path)) else []
    return "\n".join([*marks, *(f"import {line.strip()}" for line in imports)])


def _simple(name: str) -> str:
    return name.partition("<")[0].rpartition(".")[2]


def _routes(path: str, matches: list[Match]) -> Iterator[Entry]:
    """Yields the routes of Spring and JAX-RS. A path on a class is a prefix for those inside it."""
    prefixes: dict[int, list[str]] = {}
    for match, around in nested(matches):
        name, classes = _simple(match["annotation"]), [outer for outer in around if "header" in outer]
        if classes and (name in _MAPPINGS or name == "Path"):
            holder = classes[-1]
            given = match.argument(0, "value", "path")
            addresses = ("+" not in given and literals(given)) or [written(given.strip("{}[] "))]
            if match.start < holder.start + len(holder["header"].encode()):
                prefixes[holder.start] = addresses
                continue
            methods = re.findall(r"\b[A-Z]{3,}\b", match.argument(None, "method")) or [_MAPPINGS.get(name, "")]
            for prefix in prefixes.get(holder.start, [""]):
                routes = (f"{method} {url(prefix, address)}".strip() for method in methods for address in addresses)
                yield from (Entry(path, route=route) for route in routes)
