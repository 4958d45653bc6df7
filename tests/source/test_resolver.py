"""One repository a language. `MEANS name path:symbol` says what the name on that line resolves to, exactly.

`MEANS name nothing` is for a library's name, and `GUESS name path:symbol` for what the source does not state.
"""

import re
from concurrent.futures import ThreadPoolExecutor
from random import Random

import pytest

from clawsweep.repo.snapshots import Folder
from clawsweep.source.index import Index
from clawsweep.source.resolve import Resolver, uses_on
from clawsweep.workspace import open_workspace
from tests.checks.test_callers import side
from tests.support.mutation import damaged_files
from tests.support.project import Project

PYTHON = """
--- legacy/store.py
def load(path): ...
def open_external(url): ...
--- src/shop/__init__.py
from .models import *
--- src/shop/impl.py
def load(path, mode): ...
--- src/shop/store.py
from shop.impl import load
--- src/shop/pricing.py
def compute_total(items): ...
--- src/shop/models.py
class Base:
    def save(self): ...
class Cart(Base):
    def __init__(self, owner: "User | None"):
        self.owner = owner
    def lines(self) -> list["Line"]: ...
    def save(self):
        super().save()  # MEANS save src/shop/models.py:Base.save
class User:
    def save(self): ...
    def send_welcome(self): ...
class Line(Base): ...
--- src/shop/factories.py
from pathlib import Path
from shop.models import User
class Maker(Protocol):
    def __call__(self, name) -> User: ...
class Archive:
    def read_text(self): ...
def run(make: Maker):
    make("a").save()  # MEANS save src/shop/models.py:User.save
--- src/shop/ranges.py
import typing as t
class Range:
    @classmethod
    def parse(cls, text) -> t.Self: ...
    def save(self): ...
Range.parse("1-2").save()  # MEANS save src/shop/ranges.py:Range.save
--- src/shop/reading.py
def read(folder, archive):
    (folder / "a").read_text()  # MEANS read_text nothing
    archive.read_text()  # GUESS read_text src/shop/factories.py:Archive.read_text
--- src/shop/optional.py
try:
    from shop.impl import load
    import yaml
except ImportError:
    load = yaml = None
load("a", "r")  # MEANS load src/shop/impl.py:load
@contextmanager
def opened() -> Generator["User", None, None]: ...
from shop.models import Cart, User
class Session:
    def __enter__(self) -> Cart: ...
    def save(self): ...
def run(item, either: Cart | User):
    with opened() as user:
        user.save()  # MEANS save src/shop/models.py:User.save
    with Session() as cart:
        cart.save()  # MEANS save src/shop/models.py:Cart.save
    if isinstance(item, User):
        item.save()  # GUESS save src/shop/models.py:User.save
    either.save()  # GUESS save src/shop/models.py:Cart.save src/shop/models.py:User.save
--- src/space/tools/__init__.py
def pack(): ...
--- tests/test_space.py
from space.tools import pack
from shop.models import User
pack()  # MEANS pack src/space/tools/__init__.py:pack
def test(user):
    user.save()  # GUESS save src/shop/models.py:User.save
--- app.py
from shop.optional import yaml  # MEANS yaml nothing
import webbrowser
import shop.pricing
from shop import Cart, store
from shop.pricing import compute_total as total_of
store.load("x", "r")  # MEANS load src/shop/impl.py:load
total_of([])  # MEANS total_of src/shop/pricing.py:compute_total
shop.pricing.compute_total([])  # MEANS compute_total src/shop/pricing.py:compute_total
webbrowser.open_external("x")  # MEANS open_external nothing
def run(thing, total_of):
    total_of()  # MEANS total_of nothing
    cart = Cart(None)  # MEANS Cart src/shop/models.py:Cart src/shop/models.py:Cart.__init__
    cart.owner.save()  # MEANS save src/shop/models.py:User.save
    for line in cart.lines():
        line.save()  # MEANS save src/shop/models.py:Base.save
    with Cart(None) as opened:
        opened.save()  # MEANS save src/shop/models.py:Cart.save
    thing.lines()  # GUESS lines src/shop/models.py:Cart.lines
    thing.load()  # MEANS load nothing
    thing.send_welcome()  # GUESS send_welcome src/shop/models.py:User.send_welcome
"""

NODE = """
--- barrel/private.ts
function shared() {}
function listed() {}
export { listed };
--- barrel/public.ts
export async function shared() {}
--- barrel/index.ts
export * from "./private";
export * from "./public";
--- barrel/user.ts
import { listed, shared } from "./index";
shared(); // MEANS shared barrel/public.ts:shared
listed(); // MEANS listed barrel/private.ts:listed
--- tsconfig.base.json
{ "compilerOptions": { "paths": { "#lib/*": ["./lib/*"] }, }, } // with comments
--- app/tsconfig.json
{ "extends": "../tsconfig.base.json" }
--- lib/links.ts
export function openExternal(url: string) {}
export default function shorten(url: string) {}
--- packages/core/package.json
{ "name": "@shop/core", "exports": { ".": "./dist/index.js", "./tasks": { "import": "./dist/task.js" } } }
--- packages/core/src/index.ts
export * from "./task";
export { start as begin } from "./task";
--- packages/core/src/task.ts
export class Task { taskId = ""; stop() {} }
export class Job { taskId = ""; constructor(private task: Task) {}
  stop() {
    this.task.stop(); // MEANS stop packages/core/src/task.ts:Task.stop
  }
}
export async function start(): Promise<Job | undefined> {}
--- packages/core/test/task.ts
import { Task } from "../dist/index.js";
class Queue {
  readonly #tasks: ReadonlyArray<Task>;
  end() {
    for (const one of this.#tasks) one.stop(); // MEANS stop packages/core/src/task.ts:Task.stop
    return this.#tasks; // MEANS tasks packages/core/test/task.ts:Queue.tasks
  }
}
--- app/hook.ts
function makeHook() {}
export default makeHook();
--- app/hooked.ts
import hook from "./hook";
hook(); // MEANS hook nothing
--- app/node.ts
interface Leaf { create(): void }
interface Factory { create(): Leaf; wrap(a: string): Leaf; wrap<T>(a: T): T }
const Leaf: Factory = make();
Leaf.create(); // MEANS create app/node.ts:Factory.create
Leaf.wrap("a").create(); // MEANS create app/node.ts:Leaf.create
--- app/main.ts
import * as vscode from "vscode";
import brief, { openExternal } from "#lib/links";
import { begin } from "@shop/core";
import { Task } from "@shop/core/tasks";
vscode.env.openExternal("a"); // MEANS openExternal nothing
openExternal("a"); // MEANS openExternal lib/links.ts:openExternal
brief("a"); // MEANS brief lib/links.ts:shorten
async function run(tasks: Task[]) {
  const job = await begin(); // MEANS begin packages/core/src/task.ts:start
  job?.taskId; // MEANS taskId packages/core/src/task.ts:Job.taskId
  tasks.map((j) => j.stop()); // MEANS stop packages/core/src/task.ts:Task.stop
  tasks.forEach(j => j.stop()); // MEANS stop packages/core/src/task.ts:Task.stop
  later((j) => j.stop()); // GUESS stop packages/core/src/task.ts:Job.stop
  if (job.a instanceof Task) job.a.stop(); // GUESS stop packages/core/src/task.ts:Task.stop
  tasks[0].taskId; // MEANS taskId packages/core/src/task.ts:Task.taskId
}
--- app/Cart.vue
<script setup>
import { begin } from "@shop/core";
begin(); // MEANS begin packages/core/src/task.ts:start
</script>
"""

GO = """
--- go.mod
module example.com/shop
--- db/pool.go
package db
type Pool struct{ Base }
func Open() (*Pool, error) { return nil, nil }
--- db/connect.go
package db
type Base struct{ Limit int }
func (b *Base) Connect() {}
func (b *Base) Close() {}
func (p *Pool) Close(force bool) {}
--- main.go
package main
import (
	"example.com/shop/db"
	"github.com/else/client"
)
func main() {
	pool, _ := db.Open() // MEANS Open db/pool.go:Open
	pool.Connect() // MEANS Connect db/connect.go:Base.Connect
	pool.Close(true) // MEANS Close db/connect.go:Pool.Close
	retry := func() {}
	retry() // MEANS retry main.go:retry
	other := client.New()
	other.Connect() // MEANS Connect nothing
	_ = db.Base{Limit: 1} // MEANS Limit db/connect.go:Base.Limit
}
func others(value any) {
	made := new(db.Pool)
	made.Connect() // MEANS Connect db/connect.go:Base.Connect
	new(db.Base).Connect() // MEANS Connect db/connect.go:Base.Connect
	asserted, _ := value.(*db.Pool)
	asserted.Connect() // MEANS Connect db/connect.go:Base.Connect
	byName := make(map[string]*db.Pool, 1)
	byName["a"].Connect() // MEANS Connect db/connect.go:Base.Connect
	listed := []db.Base{{}}
	for _, one := range listed {
		one.Connect() // MEANS Connect db/connect.go:Base.Connect
	}
}
"""

RUST = """
--- Cargo.toml
[package]
name = "shop"
--- tests/samples/Cargo.toml
name = "shop"
--- src/lib.rs
mod store;
mod more;
pub use crate::store::Store as Shop;
--- src/store.rs
pub struct Store;
impl Store { pub fn open() -> Result<Self, Error> { todo!() } }
fn helper() {}
mod tests {
    use super::*;
    fn check() {
        assert!(helper()); // MEANS helper src/store.rs:helper
    }
}
--- src/more.rs
use super::store::Store;
impl Store {
    pub fn flush(&self) {}
}
--- tests/shop.rs
use shop::Shop;
fn run() {
    let shop = Shop::open()?; // MEANS open src/store.rs:Store.open
    shop.flush(); // MEANS flush src/more.rs:Store.flush
    std::io::stdout().flush(); // MEANS flush nothing
}
"""

JVM = """
--- a/Store.java
package a;
public class Store extends Base {
    public static Store open() { return null; }
}
--- a/Base.java
package a;
class Base {
    void save() {}
}
--- b/Store.java
package b;
public class Store {
    void save() {}
}
--- c/User.java
package c;
import a.*;
import static a.Store.open;
import java.util.List;
class User {
    private b.Store other;
    void run(List<Store> all) {
        var store = open(); // MEANS open a/Store.java:Store.open
        store.save(); // MEANS save a/Base.java:Base.save
        other.save(); // MEANS save b/Store.java:Store.save
        all.save(); // MEANS save nothing
    }
}
--- c/Tools.kt
package c
import b.Store as Other
import a.* // all
open class Generic<T>(size: Int) {
    fun shared() {}
}
class Own : Generic<Int>(1) {
    fun own() {
        shared() // MEANS shared c/Tools.kt:Generic.shared
    }
}
fun Own.tidy() {}
fun List<Int>.sumAll() {}
fun run(other: Other?) {
    other?.save() // MEANS save b/Store.java:Store.save
    Store.open() // MEANS open a/Store.java:Store.open
    val made = Own()
    listOf(1).sumAll() // MEANS sumAll c/Tools.kt:sumAll
    made.tidy() // MEANS tidy c/Tools.kt:tidy
}
"""

CSHARP = """
--- Usings.cs
global using App.Data;
--- Util.cs
namespace App.Lib {
    public static class Util {
        public static int Calc(int a) { return a; }
        public static void Tidy(this Store store) {}
    }
}
--- Store.cs
namespace App.Data;
public partial class Store {}
--- Store.Saving.cs
namespace App.Data;
public partial class Store {
    public void Save() {}
}
--- Main.cs
namespace App.Web {
    using Lib;
    class Main {
        Store Current { get; }
        Store Store { get; }
        void Run() {
            Lib.Util.Calc(1); // MEANS Calc Util.cs:App.Lib.Util.Calc
            Current?.Save(); // MEANS Save Store.Saving.cs:Store.Save
            var store = new Store();
            store.Tidy(); // MEANS Tidy Util.cs:App.Lib.Util.Tidy
            this.Store.Save(); // MEANS Save Store.Saving.cs:Store.Save
            Util.Calc(1); // MEANS Calc Util.cs:App.Lib.Util.Calc
            File.Save(); // MEANS Save nothing
        }
    }
}
"""

C = """
--- pool.h
typedef struct pool_s {
  int size;
} pool_t;
struct job {
  int size;
  pool_t *pool;
};
enum state {
  JOB_DONE
};
#if DEBUG
# define CHECK(x) x
#else
# define CHECK(x)
#endif
#ifndef PATH_MAX
#define PATH_MAX 255
#endif
#ifdef NDEBUG
#undef verify
#define verify(x) (void)(x)
#endif
--- sockcompat.h
#define socket_close(s) win32_close(s)
--- net.h
#ifndef NET_H
#define NET_H
#define NET_PORT 1
#ifdef _WIN32
#define send(s) win_send(s)
#endif
#if defined(__APPLE__) && !defined(TINY)
/* one
   two */
#define NET_FLAG 1
#endif
#endif
#define RETRY(wait_for) \\
  after_it(wait_for()) // MEANS after_it other.c:after_it
--- alloc.h
INLINE(void *) pool_alloc(int size)
{
  return 0;
}
--- model.c
typedef struct { int size; } pool_t;
--- example.c
int run(void) { return 0; }
int main(void) { return run(); } // MEANS run example.c:run
--- other.c
static int helper(void) { return 1; }
int job_count;
int wait_for(int a) {
#ifdef FAST
  if (a) {
#else
  if (!a) { // ünïcode
#endif
    return 1;
  }
}
int after_it(void) { return 0; }
--- main.c
static int helper(void) { return 0; }
int run(struct job *job) {
  helper(); // MEANS helper main.c:helper
  CHECK(1); // MEANS CHECK pool.h:CHECK pool.h:CHECK
  pool_alloc(1); // MEANS pool_alloc alloc.h:pool_alloc
  send(1); // MEANS send nothing
  verify(NET_PORT); // MEANS NET_PORT net.h:NET_PORT
  verify(NET_FLAG); // GUESS NET_FLAG net.h:NET_FLAG
  verify(1); // MEANS verify nothing
  socket_close(1); // GUESS socket_close sockcompat.h:socket_close
  after_it(); // MEANS after_it other.c:after_it
  job->size = job_count; // GUESS job_count other.c:job_count
  job->size = PATH_MAX; // GUESS PATH_MAX pool.h:PATH_MAX
  job->size = JOB_DONE; // MEANS JOB_DONE pool.h:state.JOB_DONE
  return job->pool->size; // MEANS size pool.h:pool_t.pool_s.size
}
"""

PHP = """
--- src/Store.php
<?php
namespace Shop\\Data;
trait Saves {
    function save() {}
}
class Store {
    use Saves;
    static function open(): static {}
}
--- src/Data.php
<?php
namespace Shop;
interface Data {}
function first() {
    Data\\Store::open(); // MEANS open src/Store.php:Store.open
    new Data\\Store(); // MEANS Store src/Store.php:Store
}
--- src/cache.php
<?php
namespace Shop\\Cache;
function fetch() {}
--- src/Page.php
<?php
use Shop\\Cache;
Cache\\fetch(); // MEANS fetch src/cache.php:fetch
Cache::fetch(); // MEANS fetch nothing
--- src/User.php
<?php
namespace Shop;
use Shop\\Data\\{Store as Db};
use Vendor\\Store;
class User {
    /** @var Db */
    private $documented;
    function __construct(private Db $db, Store $other) {
        $other->save(); // MEANS save nothing
    }
    function run() {
        $this->db->save(); // MEANS save src/Store.php:Saves.save
        $this->documented->save(); // MEANS save src/Store.php:Saves.save
        \\Shop\\Data\\Store::open()->save(); // MEANS save src/Store.php:Saves.save
    }
}
"""

ELIXIR = """
--- lib/store.ex
defmodule Shop.Data.Store do
  def save(item), do: item
  def valid?(item), do: item
end
--- lib/user.ex
defmodule Shop do
  alias __MODULE__.Data.Store, as: Db
  import Shop.Data.Store, only: [valid?: 1]
  def run(item) do
    item |> Db.save() # MEANS save lib/store.ex:Shop.Data.Store.save
    valid?(item) # MEANS valid? lib/store.ex:Shop.Data.Store.valid?
    Enum.map([], &Db.save/1) # MEANS save lib/store.ex:Shop.Data.Store.save
    Other.save(item) # MEANS save nothing
  end
end
"""

RUBY = """
--- lib/shop/store.rb
module Shop
  module Saves
    def save; end
  end
  class Store
    include Saves
  end
end
--- lib/shop/user.rb
module Shop
  class User
    def initialize
      @store = Store.new
    end
    def run
      @store.save # MEANS save lib/shop/store.rb:Shop.Saves.save
      File.save # MEANS save nothing
    end
  end
end
"""

SWIFT = """
--- Store.swift
class Store {
    static let shared = Store()
}
--- Saving.swift
extension Store {
    func save() {}
}
--- User.swift
struct User {
    let store: Store?
    func run() {
        store?.save() // MEANS save Saving.swift:Store.save
        Store.shared.save() // MEANS save Saving.swift:Store.save
    }
}
"""

FSHARP = """
--- Lib.fs
module Lib

let loadUser id = id
--- App.fs
module App

let a = Lib.loadUser 1 // GUESS loadUser Lib.fs:loadUser
"""

REPOSITORIES = {
    "python": PYTHON,
    "node": NODE,
    "go": GO,
    "rust": RUST,
    "jvm": JVM,
    "csharp": CSHARP,
    "c": C,
    "php": PHP,
    "elixir": ELIXIR,
    "ruby": RUBY,
    "swift": SWIFT,
    "fsharp": FSHARP,
}
EXPECTED = re.compile(r"(MEANS|GUESS) (\S+) (.*)")


def index_of(root, files):
    Project(root).write(files)
    return Index(open_workspace(root), Folder(root))


def places(found):
    return " ".join(f"{one.file.path}:{one.symbol.qualified}" for one in found) or "nothing"


@pytest.mark.parametrize("language", REPOSITORIES)
def test_each_name_means_its_declaration_and_is_among_its_uses(tmp_path, language):
    files = side(REPOSITORIES[language], 2)
    index = index_of(tmp_path, {path: EXPECTED.sub("", text) for path, text in files.items()})
    lines = ((path, *each) for path, text in files.items() for each in enumerate(text.split("\n"), 1))
    cases = [(index.file(path), line, found) for path, line, text in lines if (found := EXPECTED.search(text))]

    def answer(case):
        file, line, expected = case
        resolver = Resolver(index)
        found = resolver.definitions(file, next(use for use in uses_on(file, [line]) if use.name == expected[2]))
        for one in found:
            assert (file, line, one.exact) in [use[:3] for use in resolver.references(one.file, one.symbol)], expected
        return f"{'MEANS' if all(one.exact for one in found) else 'GUESS'} {expected[2]} {places(found)}"

    with ThreadPoolExecutor(4) as threads:
        assert list(threads.map(answer, cases)) == [expected[0] for _, _, expected in cases]


@pytest.mark.parametrize(
    ("name", "expected"),
    [
        ("Cart.save", "src/shop/models.py:Cart.save"),
        ("Line.save", "src/shop/models.py:Base.save"),
        ("Line.send_welcome", "nothing"),
        ("Missing.save", "nothing"),
        ("impl.load", "src/shop/impl.py:load"),
        ("compute_total", "src/shop/pricing.py:compute_total"),
    ],
)
def test_a_method_is_found_in_its_own_type_or_a_base_and_in_no_other(tmp_path, name, expected):
    assert places(Resolver(index_of(tmp_path, side(PYTHON, 2))).find(name)) == expected


def test_circles_and_long_chains_end_without_an_answer(tmp_path):
    chain = "".join(f"    v{n + 1} = v{n}\n" for n in range(2000))
    files = {
        "a.py": "from b import run, B\nclass A(B): ...\nrun()\nA().missing()\n",
        "b.py": "from a import run, A\nclass B(A): ...\n",
        "c.py": f"def f(v0):\n{chain}    v2000.missing()\n",
    }
    index = index_of(tmp_path, files)
    uses = [(file, use) for file in map(index.file, files) for use in uses_on(file, [3, 4, 2002])]
    asked = [(file, use) for file, use in uses if use.name in ("run", "missing")]
    assert [Resolver(index).definitions(*each) for each in asked] == [[], [], []]


@pytest.mark.parametrize("language", REPOSITORIES)
def test_damaged_source_resolves_to_lines_that_exist(tmp_path, language):
    random = Random(language)
    for _ in range(4):
        files = damaged_files(random, side(REPOSITORIES[language], 2))
        index = index_of(tmp_path, files)
        for file in filter(None, map(index.file, files)):
            for use in uses_on(file, range(1, len(file.lines) + 1)):
                assert all(one.symbol.line <= len(one.file.lines) for one in Resolver(index).definitions(file, use))


def test_a_definition_is_found_among_many_calls_that_start_a_line(tmp_path):
    call = "void f%d(void) {\n  set_error(1,\n    2);\n}\n"
    files = {f"app/{n}.c": call % n for n in range(30)} | {"util/errors.c": "void set_error(int a, int b) {}\n"}
    index = index_of(tmp_path, files)
    file = index.file("app/0.c")
    assert places(Resolver(index).definitions(file, next(uses_on(file, [2])))) == "util/errors.c:set_error"
