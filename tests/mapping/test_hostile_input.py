"""Broken, cyclic and multiplying manifests and routes cost their own features at most."""

import json
from random import Random

import pytest

from clawsweep.mapping.globs import Globs
from clawsweep.mapping.partition import Partition
from clawsweep.mapping.records import draft_features
from clawsweep.mapping.tree import Tree
from clawsweep.source.languages import language_of
from clawsweep.workspace import open_workspace
from tests.mapping.support import Map
from tests.support.mutation import damaged_files, damaged_value
from tests.support.project import Project

ROUNDS = 40
DEEP = 10_000
NPM = {"name": "a", "bin": {"a": "app.js"}, "workspaces": ["b/*"], "scripts": {"test": "jest"}}
NPM |= {"dependencies": {"express": "1"}, "packageManager": "pnpm@9"}
COMPOSER = {"name": "a/b", "require": {"laravel/framework": "1"}, "scripts": {"test": "phpunit"}}
SAMPLE = {
    "package.json": json.dumps(NPM),
    "pnpm-workspace.yaml": "packages:\n  - 'b/*'\n  - '!b/c'\n",
    "app.js": "const app = express(), r = require('./r');\napp.use('/a', r);\napp.route('/b').get(h).post(h);\n",
    "r.js": "const router = express.Router();\nrouter.get(`/c`, h);\n",
    "pages.tsx": "import 'react-router'\nx = <Route path='/a'><Route path='b' element={<B/>}/></Route>\n",
    "pyproject.toml": '[project]\nname = "a"\ndependencies = ["flask"]\nscripts = {a = "web:f"}\n',
    "setup.cfg": "[options.entry_points]\nconsole_scripts =\n  b = web:f\n",
    "web.py": "bp = Blueprint('a', url_prefix='/a')\napp.register_blueprint(bp)\n@bp.get('/b')\ndef f(): ...\n",
    "urls.py": "import web as w\nrouter.register('c', w.f)\nurlpatterns = [path('a/', include(router.urls))]\n",
    "go.mod": "module example.com/a\n",
    "main.go": 'package main\nimport "example.com/a/b"\n',
    "Cargo.toml": '[package]\nname = "a"\n[[bin]]\nname = "b"\npath = "src/b.rs"\n',
    "src/b.rs": "fn main() {}\n",
    "pom.xml": "<project><artifactId>a</artifactId></project>",
    "g/settings.gradle": "rootProject.name = 'g'\n",
    "A.java": '@RestController @RequestMapping("/a") class A { @GetMapping({"/b"}) void b() {} }',
    "a.csproj": '<Project><PackageReference Include="nunit2"/></Project>',
    "a.sln": 'Project("x") = "a", "a.csproj"\n',
    "A.cs": '[Route("a")] class A : B { [HttpGet("b")] void B() { var g = app.MapGroup("/c"); g.MapGet("/d", h); } }',
    "composer.json": json.dumps(COMPOSER),
    "routes/web.php": "<?php Route::prefix('a')->group(function () { Route::resource('b.c', A::class); });",
    "a.gemspec": "Gem::Specification.new { |s| s.name = 'a'; s.add_dependency 'rails' }\n",
    "config/routes.rb": "namespace :a do\n resources :b, only: [:show] do\n  get 'c', to: 'd#e'\n end\nend\n",
    "mix.exs": "def project, do: [app: :a, deps: [{:phoenix, 1}]]\n",
    "Package.swift": 'let p = Package(name: "a", targets: [.testTarget(name: "b", path: "c")])\n',
    "CMakeLists.txt": "project(a)\nfile(GLOB s *.c)\nforeach(f IN LISTS s)\nadd_executable(a ${f})\nendforeach()\n",
    "Makefile.am": "s = a.c\nbin_PROGRAMS = a\na_SOURCES = $(s)\n",
    "a.c": "int main() {}\n",
}


def each(template, count):
    """Repeated, with `§` counting from 0 and `¶` from 1."""
    return "".join(template.replace("§", str(number)).replace("¶", str(number + 1)) for number in range(count))


def mapped(root, files):
    """The routes. Every source file must have an owner."""
    Project(root).write(files)
    tree = Tree(open_workspace(root))
    drafts = draft_features(Partition(tree)).values()
    owned = {file["path"] for draft in drafts for file in draft["ownedFiles"] if not file["symbols"]}
    assert {path for path in files if language_of(path) and tree.facts(path)} <= owned
    return {entry["route"] for draft in drafts for entry in draft["entrypoints"]} - {None}


def test_damaged_manifests_and_routes_lose_no_file(tmp_path, caplog):
    random = Random(1)
    assert (len(mapped(tmp_path, SAMPLE)), caplog.messages) == (17, [])
    for _ in range(ROUNDS):
        retyped = {"package.json": damaged_value(random, NPM), "composer.json": damaged_value(random, COMPOSER)}
        mapped(tmp_path, damaged_files(random, SAMPLE | {path: json.dumps(one) for path, one in retyped.items()}))


REFUSED = {
    "nested too deeply": ("package.json", "[" * DEEP + "]" * DEEP),
    "limit of 100 parts": ("pyproject.toml", f"[dependency-groups{'.a' * DEEP}]\n"),
    "limit of 64,000 characters": ("setup.cfg", "[a]\n" + "a\n" * 40_000),
    "XML entities": ("pom.xml", f"<!DOCTYPE a [<!ENTITY e0 'x'>{each('<!ENTITY e¶ ~&e§;~>', 60_000)}]><a>&e60000;</a>"),
    "limit of 2 MB": ("Cargo.toml", "#\n" * 1_000_001),
    "limit of 1,000,000 steps": ("Makefile.am", f"a = {'$(a) ' * 30_000}\nbin_PROGRAMS = $(a)\n"),
    "not valid YAML": ("pnpm-workspace.yaml", 'a: "\\U99999999"'),
}


def test_manifests_past_a_limit_are_listed_and_lose_no_file(project):
    files = SAMPLE | {path: text.replace("~", "'") for path, text in REFUSED.values()}
    project.commit(files)
    warnings = project.run("map").stderr.splitlines()
    for cause, (path, _) in REFUSED.items():
        assert sum(path in line and cause in line for line in warnings) == 1, warnings
    assert Map(project).owned == set(files)


RUNAWAYS = {
    "merge keys": {"pnpm-workspace.yaml": "a0: &a0 {x: 1}\n" + each("a¶: &a¶ {<<: [*a§, *a§, *a§]}\n", 40)},
    "tags": {"pnpm-workspace.yaml": "a: !!timestamp x\nb: !!bool x\n"},
    "tables": {"pyproject.toml": "dependency-groups = " + f"{{a{'.a' * 90} = " * 20 + "1" + "}" * 20},
    "blanks": {"requirements.txt": "\n" * 10**6, "build.gradle": "\n" * 10**6, "setup.cfg": "[a]\na" + " " * 60_000},
    "globs": {"package.json": json.dumps({"workspaces": ["*a" * 30 + "b"]}), f"{'a' * 60}/a.js": ""},
    "cmake": {"CMakeLists.txt": "set(a xxxxxxxx)\n" + f"set(a {'${a}' * 140})\n" * 3 + f"set(b {'${a} ' * 30_000})"},
    "drawn files": {"config/routes.rb": "draw :a", "config/routes/a.rb": "draw :a\n" * 200},
    "routers": {"web.py": each("r§ = APIRouter()\nr§.include_router(r¶)\n", 2000) + "@r2000.get('/')\ndef f(): ...\n"},
}


@pytest.mark.parametrize("name", RUNAWAYS)
def test_what_multiplies_comes_to_an_end(tmp_path, name):
    assert "GET /c/d" in mapped(tmp_path, SAMPLE | RUNAWAYS[name])


def test_workspace_globs():
    members = Globs(["./apps/*", "tools/cli/", "libs/**/pkg-[ab]", "!**/old"])
    paths = ["apps/a", "apps/a/b", "apps/old", "tools/cli", "tools", "libs/pkg-a", "libs/x/y/pkg-b", "libs/pkg-c"]
    assert [path for path in paths if path in members] == ["apps/a", "tools/cli", "libs/pkg-a", "libs/x/y/pkg-b"]
