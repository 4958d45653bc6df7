"""One repository a language. `[[old|new]]` is what the branch rewrites, and BREAKS marks each line to report."""

import json
import re

import pytest

from tests.checks.support import checked, places

EDIT = re.compile(r"\[\[(.*?)\|(.*?)\]\]", re.DOTALL)

PYTHON = """
--- app/__init__.py
from .tools import resize
--- app/tools.py
from app.elsewhere import [[other|moved]]
def [[load|read]](path): ...
def resize(image[[|, size]]): ...
def send(to, *, [[cc|copy]]=None): ...
def grow(a[[|, b=1]]): ...
def gather([[a, b|*items]]): ...
[[def moved(): ...|]]
[[def open(path): ...|]]
def build([[kind|cls]], size): ...
build(1, 2)
@retry
def fetch(url[[|, session]]): ...
def run():
    open("x")
    return load("x")  # BREAKS
def shadowed(load):
    return load("x")
--- app/elsewhere.py
def other(): ...
[[|def moved(): ...]]
def load(path): ...
--- app/user.py
import json
from app import resize, tools
from app.tools import load  # BREAKS
from app.tools import moved, send, grow, gather, fetch
resize(1)  # BREAKS
resize(*pair)
tools.resize(1, 2)
send(1, cc=2)  # BREAKS
grow(1), gather(1, 2), moved(), fetch(1), json.load(1)  # load(1)
--- app/unrelated.py
from app.elsewhere import load
load(1)
try:
    from app.tools import load as older
except ImportError:
    pass
--- app/store.py
import library
class Base:
    [[|def lifted(self): ...]]
    pass
class Store(Base):
    def __init__(self[[|, path]]): ...
    [[def lifted(self): ...|]]
    [[def flush(self): ...|]]
    def save(self, item[[|, key]]): ...
    @staticmethod
    def make(a[[|, b]]): ...
    def close(self):
        self.lifted()
        self.flush()  # BREAKS
        self.file.flush()
class View(library.View):
    [[def render(self): ...|]]
    def show(self):
        self.render()
shared = Store([[|1]])
--- app/shop.py
from app.store import Store, shared
def typed(store: Store, other):
    store.save(1)  # BREAKS
    other.save(1)
    Store.save(store, 1, 2)
    Store.make(1)  # BREAKS
    shared.save(1)  # BREAKS
def made():
    store = Store()  # BREAKS
    store.flush()  # BREAKS
def rebound(store: Store):
    store = store.file
    store.flush()
"""

NODE = """
--- src/tools.ts
export function [[load|read]](path: string) {}
export const resize = (image: string[[|, size: number]]) => {};
export function grow(a: number[[|, b?: number, c = 1]]) {}
[[export function moved() {}|export { moved } from "./elsewhere";]]
[[function fetch() {}|]]
export function pick(a: string): void;
export function pick(a: string, b: string): void;
export function pick(a: string, b?: string[[|, c?: number]]) { fetch(); }
export class Store {
  constructor([[|path: string]]) {}
  save(item: string[[|, key: string]]) {}
  close() { this.save("a"); } // BREAKS
}
--- src/elsewhere.ts
[[|export function moved() {}]]
export function load(path: string) {}
--- src/index.ts
export { resize } from "./tools.js";
--- src/user.ts
import {
  load, // BREAKS
  grow, moved, pick, Store,
} from "./tools";
import { resize } from ".";
import * as tools from "./tools";
resize("a"); // BREAKS
tools.load("a"); // BREAKS
grow(1); moved(); pick("a");
const store = new Store(); // BREAKS
store.save("a"); // BREAKS
// @ts-expect-error
resize("a");
--- src/unrelated.ts
import { load } from "./elsewhere";
load("a");
--- src/worker.ts
export default { fetch(request: Request[[|, env: Env]]) { return fetch(request); } };
--- web/page.js
[[function greet() {}|]]
function [[wave|nod]]() {}
greet();
wave(); // BREAKS
--- web/shared.js
[[|function greet() {}]]
--- lib/old.js
exports.[[start|begin]] = function () {};
function stop(a[[|, b]]) {}
stop(1);
--- lib/user.js
const old = require("./old");
old.start(); // BREAKS
"""

GO = """
--- go.mod
module example.com/shop
--- store/store.go
package store
func [[Load|Read]](path string) {}
func Resize(a[[|, b]] int) {}
func Gather(a [[|...]]int) {}
[[func moved() {}|]]
[[func min(a, b int) int { return a }|]]
type Store struct{}
func (s *Store) Save(item int[[|, key string]]) {}
[[func (s *Store) Flush() {}|]]
type File struct{ io.Closer }
[[func (f File) Close() {}|]]
--- store/more.go
package store
[[|func moved() {}]]
func (s *Store) run(f File, w Writer) {
	moved()
	min(1, 2)
	Load("a") // BREAKS
	Resize(pair())
	Gather(1)
	s.Save(1) // BREAKS
	s.Flush() // BREAKS
	w.Flush()
	f.Close()
}
--- main.go
package main
import (
	"example.com/shop/store"
	other "example.com/other/store"
)
func main(s *store.Store) {
	other.Load("a")
	s.Save(1) // BREAKS
	Load("a")
	store := store.Resize(1) // BREAKS
	store.Load("a")
}
"""

RUST = """
--- Cargo.toml
[package]
name = "my-shop"
--- src/lib.rs
mod fs;
mod user;
--- src/fs.rs
pub fn [[read|load]](path: &str) {}
pub fn resize(a: u8[[|, b: u8]]) {}
pub struct Store;
impl Store {
    pub fn new() -> Self { Store }
    pub fn quiet(&mut self) -> &mut Store { self }
    pub fn save(&self, item: u8[[|, key: u8]]) {}
    [[pub fn flush(&self) {}|]]
    [[pub fn clone(&self) {}|]]
    fn close(&self) {
        self.flush(); // BREAKS
        self.file.flush();
        self.clone();
    }
}
--- src/user.rs
use crate::{fs::{resize, Store}};
fn run(store: &Store) {
    crate::fs::read("a"); // BREAKS
    std::fs::read("a");
    resize(1); // BREAKS
    store.save(1); // BREAKS
    Store::save(store, 1, 2);
    Store::new().quiet().flush(); // BREAKS
    Store::new().file().flush();
}
--- tests/shop.rs
use my_shop::fs::read; // BREAKS
"""

JVM = """
--- src/shop/Store.java
package shop;
public class Store extends Base {
    public Store([[|int size]]) {}
    void save(int item[[|, int key]]) {}
    void grow(int a[[|, int b]]) {}
    [[|void grow(int a) {}]]
    void gather(int[[|...]] a) {}
    [[void lifted() {}|]]
    [[static void flush() {}|]]
    void close() {
        save(1); // BREAKS
        grow(1); gather(1); lifted();
    }
}
--- src/shop/Base.java
package shop;
class Base { [[|void lifted() {}]] }
--- src/shop/Item.java
package shop;
[[|@lombok.Data]]
class Item {
    [[int getSize() { return 1; }|int size;]]
}
--- src/shop/User.java
package shop;
class User {
    void run(Store store, Item item, Writer writer) {
        store.save(1); // BREAKS
        Store.flush(); // BREAKS
        new Store(); // BREAKS
        writer.flush();
        item.getSize();
    }
}
--- src/shop/Outer.java
package shop;
[[|import static java.util.Objects.isNull;]]
class Outer {
    void log() {}
    [[static boolean isNull(Object a) { return true; }|]]
    class Inner {
        [[void log() {}|]]
        void run() { log(); }
    }
    void run() { isNull(1); }
}
--- src/other/User.java
package other;
import library.Store;
class User { void run() { Store.flush(); } }
--- src/shop/Tools.kt
package shop
fun [[loadAll|readAll]]() {}
fun resize(a: Int, [[width|size]]: Int = 1) {}
fun each(a: Int, [[|b: Int = 1, ]]block: () -> Unit) {}
--- src/shop/Main.kt
package shop
fun main() {
    loadAll() // BREAKS
    resize(1)
    resize(1, width = 2) // BREAKS
    each(1) { }
}
"""

C = """
--- store.h
int store_save(int item[[|, int key]]);
[[void store_flush(void);|]]
[[int store_size(void);|#define store_size() 1]]
int store_log(int level[[|, ...]]);
--- store.c
int store_save(int item[[|, int key]]) { return 0; }
[[void store_flush(void) {}|]]
[[int store_size(void) { return 1; }|]]
static int helper(int a[[|, int b]]) { return 0; }
#ifndef HAVE_STRLCPY
[[int strlcpy(char *a) { return 0; }|]]
#endif
--- user.c
static int helper(int a) { return 0; }
void run(void) {
  store_save(1); // BREAKS
  store_flush(); // BREAKS
  store_size(); store_log(1); helper(1); strlcpy(0);
}
--- cache.hpp
class Cache {
 public:
  void put(int a[[|, int b]]);
  void get(int a[[|, int b = 0]]);
};
--- cache.cpp
void Cache::put(int a[[|, int b]]) {}
void Cache::get(int a[[|, int b]]) {}
void fill(Cache *cache) {
  cache->put(1); // BREAKS
  cache->get(1);
}
"""

CSHARP = """
--- Fluent.cs
static class Fluent {
  [[|extension(Pen pen) {]]
  public [[static |]]void Draw([[this Pen pen, |]]string text) { Draw(pen, text, 1); }
  public [[static |]]void Draw([[this Pen pen, |]]string text, int size) {}
  [[|}]]
}
--- Store.cs
namespace Shop;
public class Store {
    public void Save(int item[[|, int key]]) {}
    public void Grow(int a[[|, int b = 1]]) {}
    public void Gather([[int a|params int[] a]]) {}
    [[public void Flush() {}|]]
    [[public void Extended() {}|]]
}
--- Extensions.cs
namespace Shop;
static class Extensions {
    [[|public static void Extended(this Store store) {}]]
}
--- User.cs
using Shop;
class User {
    void Run(Store store) {
        store.Save(1); // BREAKS
        store.Flush(); // BREAKS
        store.Grow(1); store.Gather(1); store.Extended();
    }
}
"""

RUBY = """
--- lib/store.rb
class Store
  def initialize([[|path]]); end
  def save(item, [[force|hard]]: false); end
  def configure([[options|**options]]); end
  [[def flush!; end|]]
  [[def size; end|attr_reader :size]]
  def close
    save(1, force: true) # BREAKS
    flush! # BREAKS
    configure(a: 1)
    size
  end
end
--- lib/user.rb
def run(file)
  store = Store.new(1)
  store.flush! # BREAKS
  file.flush!
  Store.new() # BREAKS
end
"""

PHP = """
--- src/Store.php
<?php
namespace Shop;
class Store {
    public function save($item[[|, $key]]) {}
    public function shrink($a[[, $b|]]) {}
    [[public static function flush() {}|]]
    public function [[getId|getID]]() {}
}
--- src/Magic.php
<?php
class Magic {
    [[function hidden() {}|function __call($name, $arguments) {}]]
    function run() { $this->hidden(); }
}
--- src/User.php
<?php
use Shop\\Store;
function run(Store $store) {
    $store->save(1); // BREAKS
    $store->shrink(1, 2);
    $store->getId();
    Store::flush(); // BREAKS
}
"""

ELIXIR = """
--- lib/store.ex
defmodule Shop.Store do
  def save(item[[|, key]]), do: item
  def grow(a[[|, b \\\\ 1]]), do: a
  [[def flush, do: :ok|]]
  def close(a), do: save(a) # BREAKS
end
--- lib/user.ex
defmodule Shop.User do
  alias Shop.Store
  def run(a) do
    a |> Store.save() # BREAKS
    a |> Store.save(2)
    Store.grow(1)
    Shop.Store.flush() # BREAKS
    Other.Store.flush()
  end
end
--- lib/codec.ex
defmodule Shop.Codec do
  @callback reset() :: :ok
  def pack(value[[|, size]]), do: value
  defmacro encode(value) do
    quote do
      unquote(__MODULE__).pack(unquote(value)) # BREAKS
      unquote(value) |> unquote(__MODULE__).pack(8)
    end
  end
end
--- lib/json.ex
defmodule Shop.Json do
  @behaviour Shop.Codec
  [[def reset(), do: :ok|]]
end
--- lib/boot.ex
defmodule Shop.Boot do
  def run(), do: Shop.Json.reset() # BREAKS
end
"""

SWIFT = """
--- Store.swift
class Store {
    func save([[item|entry]]: Int) {}
    func grow(_ a: Int[[|, by b: Int = 1]]) {}
    [[func flush() {}|]]
    [[func moved() {}|]]
}
--- User.swift
[[|extension Store { func moved() {} }]]
func run(store: Store) {
    store.save(item: 1) // BREAKS
    store.flush() // BREAKS
    store.grow(1)
    store.moved()
}
"""

CONSTRUCTORS = """
--- shape.py
class Shape:
    def __init__(self, name[[|, size]]): ...
class Tag:
    def __init__(self, name[[, size=1|]]): ...
class Other:
    def __init__(self, name): ...
--- kinds.py
from dataclasses import dataclass
from library import Widget
from shape import Other, Shape, Tag
class Heir(Shape): ...
class Label(Tag): ...
class Grandchild(Heir): ...
class Circle(Heir):
    def __init__(self, radius):
        super().__init__("circle")  # BREAKS
        super().draw()
class Square(Shape):
    def __init__(self):
        Shape.__init__(self, "square")  # BREAKS
class Badge(Label):
    def __init__(self):
        Label.__init__(self, "badge")
class Apart(Other):
    def __init__(self):
        super().__init__("apart")
class Mixed(Widget, Shape):
    def __init__(self):
        super().__init__("mixed")
class Shown(Widget, Shape): ...
@dataclass
class Record(Shape):
    name: str
--- app.py
from kinds import Circle, Grandchild, Heir, Record, Shown
Heir("heir")  # BREAKS
Grandchild("grandchild")  # BREAKS
Circle(1), Record("record"), Shown("shown"), Heir("heir", 2)
--- Shape.php
<?php
class Shape { public function __construct($name[[|, $size]]) {} }
--- Heir.php
<?php
class Heir extends Shape {}
class Circle extends Shape {
  public function __construct($radius) {
    parent::__construct('circle'); // BREAKS
  }
}
new Heir('heir'); // BREAKS
new Circle(1);
--- Shape.java
class Shape {
  Shape(String name[[|, int size]]) {}
  Shape() {
    this("none"); // BREAKS
  }
}
--- Circle.java
class Circle extends Shape {
  Circle(String name) {
    super(name); // BREAKS
  }
  Circle(int size) {
    super();
  }
  Circle() {
    this("circle");
  }
}
--- Shape.cs
class Shape { public Shape(string name[[|, int size]]) {} }
--- Circle.cs
class Circle : Shape {
  public Circle(string name) : base(name) {} // BREAKS
  public Circle() : this("circle") {}
}
--- shape.ts
export class Shape { constructor(name: string[[|, size: number]]) {} }
--- circle.ts
import { Shape } from "./shape";
export class Heir extends Shape {}
export class Circle extends Shape {
  constructor(radius: number) {
    super("circle"); // BREAKS
  }
}
new Heir("heir"); // BREAKS
new Circle(1);
"""

REPOSITORIES = {
    "constructors": CONSTRUCTORS,
    "python": PYTHON,
    "node": NODE,
    "go": GO,
    "rust": RUST,
    "jvm": JVM,
    "c": C,
    "csharp": CSHARP,
    "ruby": RUBY,
    "php": PHP,
    "elixir": ELIXIR,
    "swift": SWIFT,
}


def side(repository, number):
    files = (part.split("\n", 1) for part in repository.split("\n--- ")[1:])
    return {path: EDIT.sub(rf"\{number}", text) + "\n" for path, text in files}


@pytest.mark.parametrize("name", REPOSITORIES)
def test_exactly_the_broken_uses_are_reported(project, name):
    after = side(REPOSITORIES[name], 2)
    findings = checked(project, side(REPOSITORIES[name], 1), after)
    reported = set()
    for finding in findings:
        uses = finding["evidence"][: -1 if "no longer fits" in finding["title"] else None]
        reported |= {(use["path"], use["quote"].strip()) for use in uses}
    assert reported == {(path, line.strip()) for path in after for line in after[path].split("\n") if "BREAKS" in line}


def test_a_deleted_or_renamed_module_breaks_its_importers(project):
    body = "def load(path):\n    return open(path).read()\n"
    before = {
        "gone.py": "def save(): ...\n",
        "old.py": body,
        "user.py": "from gone import save\nfrom old import load\n",
    }
    findings = checked(project, before, {"gone.py": None, "old.py": None, "new.py": body})
    assert sorted(finding["title"] for finding in findings) == [
        "`load` is gone but still used",
        "`save` is gone but still used",
    ]


def test_a_module_that_became_a_package_breaks_nothing(project):
    before = {"tools.py": "def load(): ...\n", "user.py": "from tools import load\nload()\n"}
    after = {"tools.py": None, "tools/__init__.py": "from .io import load\n", "tools/io.py": "def load(): ...\n"}
    assert checked(project, before, after) == []


def test_a_call_that_was_already_wrong_is_not_the_fault_of_the_change(project):
    before = {"tools.py": "def load(a): ...\nload()\n"}
    assert checked(project, before, {"tools.py": "def load(a, b): ...\nload()\n"}) == []


@pytest.mark.parametrize("entry", [{"main": "src/index.ts"}, {"main": "./dist/index.js"}, {"source": "src/index.ts"}])
def test_a_workspace_package_is_followed_by_its_name(project, entry):
    core = "export function untracked(run: () => void) {\n  run()\n}\n"
    use = 'import { untracked } from "%s"\n\nuntracked(() => {})\n'
    before = {"packages/core/package.json": json.dumps({"name": "@shop/core", **entry})}
    before |= {"packages/core/src/index.ts": core, "packages/app/a.ts": use % "@shop/core", "b.ts": use % "signals"}
    found = checked(project, before, {"packages/core/src/index.ts": core.replace("untracked", "quietly")})
    assert {place.partition(":")[0] for place in places(found)} == {"packages/app/a.ts"}


def test_a_module_that_a_dependency_replaces_breaks_nothing(project):
    before = {"six.py": "def items(): ...\n", "user.py": "from six import items\n", "requirements.txt": ""}
    assert checked(project, before, {"six.py": None, "requirements.txt": "six==1.17\n"}) == []


def test_only_what_could_supply_a_name_silences_the_check(project):
    repository = """
--- tools.py
import sys
LOADED = "os" in sys.modules
def [[load|read]](): ...
class Session:
    def restore(self, key):
        setattr(self, key, 1)
    def [[open_stream|stream]](self):
        return 1
    def [[get_object|fetch]](self):
        return self.client.get_object()
    def [[close_idle_streams|sweep]](self):
        return 2
def tidy(pool):
    return [one.close_idle_streams() for one in pool.of(Session)]  # BREAKS
class Proxy:
    def __getattr__(self, name): ...
    def [[send|post]](self): ...
--- user.py
from tools import Proxy, load  # BREAKS
def run(session, other):
    session.open_stream()  # BREAKS
    other.open_stream()
    other.close_idle_streams()
    session.get_object()
    Proxy().send()
--- Util.kt
expect fun platformName(): String
fun [[quoteText|quote]](text: String) = text
val quoted = quoteText(platformName()) // BREAKS
class Node {
    [[internal fun allParents() = 1|]]
    fun depth() = allParents()
}
--- Nodes.kt
[[|internal fun Node.allParents() = 1]]
--- Text.swift
extension String {
    func [[indentedLines|indented]]() -> String { return self }
    func [[trimmed|tidy]]() -> String { return self }
}
--- Help.swift
func help(text: String) {
    text.indentedLines() // BREAKS
    text.trimmed()
}
--- Base.java
class Base {
    /** Callers may override this. */
    void [[flush|drain]]() {}
    void close() { flush(); } // BREAKS
}"""
    after = side(repository, 2)
    found = {use["quote"].strip() for one in checked(project, side(repository, 1), after) for use in one["evidence"]}
    assert found == {line.strip() for text in after.values() for line in text.split("\n") if "BREAKS" in line}


def test_go_without_a_module_file_is_followed_by_its_folders(project):
    before = {
        "db/db.go": "package db\nfunc Open() {}\n",
        "main.go": 'package main\nimport "example.com/a/shop/db"\nfunc main() { db.Open() }\n',
    }
    assert places(checked(project, before, {"db/db.go": "package db\nfunc Open(size int) {}\n"})) == ["main.go:3"]
