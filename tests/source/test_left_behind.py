"""Context for what should have changed too. `[[old|new]]` is what the branch rewrites, and SHOWN marks a file."""

import re

import pytest

from tests.checks.test_callers import side
from tests.source.test_context import context_of

NEW_METHODS = """
--- store.go
package p
type Store interface {
	Load(key string) int
	Size() int[[|
	Delete(key string)]]
}
--- memory.go
package p // SHOWN
type Memory struct{}
func (m Memory) Load(key string) int { return 1 }
func (m Memory) Size() int { return 1 }
--- box.go
package p
type Box struct{}
func (b Box) Size() int { return 1 }
--- Store.java
interface Store {
  int load(String key);[[|
  void delete(String key);]]
}
--- Memory.java
class Memory implements Store { // SHOWN
  public int load(String key) { return 1; }
}
--- store.py
class Store:
    def load(self): ...[[|
    @abstractmethod
    def delete(self):
        raise NotImplementedError]]
--- memory.py
from store import Store  # SHOWN
class Memory(Store):
    def load(self): ...
--- store.ex
defmodule Store do
  @callback load(term) :: term[[|
  @callback delete(term) :: :ok]]
end
--- memory.ex
defmodule Memory do # SHOWN
  @behaviour Store
  def load(key), do: key
end
"""
NEW_VALUES = """
--- state.py
class State(Enum):
    OPEN = 1
    SHUT = 2[[|
    HELD = 3]]
--- labels.py
from state import State  # SHOWN
LABELS = {State.OPEN: "o", State.SHUT: "s"}
--- door.py
from state import State
def is_open(state):
    return state is State.OPEN
class Valve(Enum):
    OPEN = 1
    SHUT = 2
BOTH = [Valve.OPEN, Valve.SHUT]
--- State.java
enum State {
  OPEN,
  SHUT,[[|
  HELD,]]
}
--- Labels.java
class Labels { // SHOWN
  int label(State state) {
    switch (state) { case OPEN: return 1; case SHUT: return 2; default: return 0; }
  }
}
--- state.go
package p
const (
	StateOpen = iota
	StateShut[[|
	StateHeld]]
)
--- labels.go
package p // SHOWN
var labels = map[int]string{StateOpen: "o", StateShut: "s"}
--- job.py
@dataclass
class Job:
    title: str[[|
    owner: str]]
--- queue.py
from job import Job  # SHOWN
def make():
    return Job("x")
"""
CONSTRUCTORS = """
--- Shape.swift
class Shape {
  init(name: String[[|, size: Int]]) {}
}
--- Circle.swift
class Circle: Shape { // SHOWN
  init() { super.init(name: "circle") }
}
"""
COPIES = """
--- orders.py
def last_page(rows, page_size):
    return [[len(rows) // page_size|ceil(len(rows) / page_size)]]
--- users.py
def pages(rows, page_size):  # SHOWN
    return len(rows) // page_size
--- songs.php
<?php
$query->[[chunkById|chunk]](100, static function ($songs) use ($pdo): void {});
--- albums.php
<?php // SHOWN
$albums->chunkById(100, static function ($rows) use ($cache): void {});
--- export.py
def limit(page_size):
    return min(page_size, 10)
--- tests/test_users.py
def pages(rows, page_size):
    return len(rows) // page_size
"""
AS_DATA = """
--- producer.ex
defmodule Producer do
  def start_link(args[[|, index]]), do: args
end
--- server.ex
defmodule Server do # SHOWN
  def spec(args), do: %{start: {Producer, :start_link, [args]}}
end
--- facade.ex
defmodule Facade do # SHOWN
  defdelegate start(args), to: Consumer
  defdelegate start_link(args), to: Producer
end
--- other.ex
defmodule Other do
  def spec(args), do: %{start: {Consumer, :start_link, [args]}}
end
--- Page.php
<?php
class Page { public function show([[|$id]]) {} }
--- web.php
<?php // SHOWN
Route::get('/', [Page::class, 'show']);
--- legacy.php
<?php // SHOWN
Route::get('/', 'Page@show');
--- api.php
<?php
Route::get('/', [Post::class, 'show']);
"""
ABANDONED = """
--- a.py
import logging, text
def start(job):
    [[logging.warn("starting %s", job)|text.say(job)]]
    [[text.indent(job)|pass]]
def stop():
    [[logging.warn("bye")|text.say("bye")]]
--- b.py
import logging  # SHOWN
def retry(count, pause):
    logging.warn(f"{count} more, in {pause} s")
--- d.py
def greet(out):
    [[out.writelines(["hello"])|print("hello")]]
    [[out.writelines("!")|print("!")]]
--- e.py
def save(out, rows):
    out.writelines(f"{row.key}={row.value}" for row in rows)
--- c.py
import text
def show(rows, width):
    return [text.indent(row[:width]) for row in rows]
"""
PROGRAMS = """
--- one.c
int main([[void|int argc, char **argv]]) {
  return 0;
}
--- two.c
int main(int count) {
  return 1;
}
"""
ANNOUNCED = """
--- store.go
package p
type Store interface {
	Size() int[[|
	Put(value interface{})]]
}
--- memory.go
package p // SHOWN
type Memory struct{}
func (m Memory) Size() int { return 1 }
--- store.ts
export interface Store {
  size(): number;[[|
  watch(listener: () => void): void;]]
}
--- memory.ts
import { Store } from "./store"; // SHOWN
export class Memory implements Store {
  size() { return 1; }
}
--- store.ex
defmodule Store do
  @callback size() :: integer[[|
  @callback load(term) :: {:ok, term}]]
end
--- memory.ex
defmodule Memory do # SHOWN
  @behaviour Store
  def size(), do: 1
end
"""
SIBLINGS = """
--- transport.ex
defmodule Transport do # SHOWN
  @callback close(term) :: :ok
end
--- tcp.ex
defmodule Tcp do
  @behaviour Transport
  def close([[socket|{socket, _state}]]), do: socket
end
--- ssl.ex
defmodule Ssl do # SHOWN
  @behaviour Transport
  def close(connection), do: connection
end
--- door.ex
defmodule Door do
  def close(door), do: door
end
--- Cache.java
interface Cache { // SHOWN
  int get(String key);
}
--- Disk.java
class Disk implements Cache {
  public int get([[String|Object]] key) { return 1; }
}
"""
THROUGH_AN_OVERRIDE = """
--- Id.php
<?php
interface Id { public function variant(): [[int|?int]]; }
--- Uuid.php
<?php // SHOWN
class Uuid implements Id { public function variant(): int { return 1; } }
--- use.php
<?php // SHOWN
function next_variant(Uuid $id) { return $id->variant() + 1; }
"""
AS_TEXT = """
--- template.py
class Template:
    def render_block(self, name[[|, context]]): ...
    [[def drain(self): ...|]]
--- compiler.py
def emit(name):  # SHOWN
    return f"self.render_block({name})"
--- stream.py
class Stream:
    def drain(self): ...
--- closing.py
def close(source):  # SHOWN
    return getattr(source, "drain", None)
--- labels.py
LABEL = "drain"
--- provider.ex
defmodule Provider do
  [[def __schema_of__(module), do: module|]]
end
--- schema.ex
defmodule Schema do # SHOWN
  def read(provider), do: provider.__schema_of__(__MODULE__)
end
"""
INJECTED = """
--- codec.ex
defmodule Codec do
  defmacro __using__(_) do
    quote do
      def encode_tuple(tuple[[|, types]]), do: tuple
    end
  end
end
--- record.ex
defmodule Record do # SHOWN
  use Codec
  def dump(row), do: encode_tuple(row)
end
"""
CASES = {
    "announced methods": ANNOUNCED,
    "siblings": SIBLINGS,
    "through an override": THROUGH_AN_OVERRIDE,
    "as text": AS_TEXT,
    "injected": INJECTED,
    "abandoned calls": ABANDONED,
    "programs": PROGRAMS,
    "as data": AS_DATA,
    "new methods": NEW_METHODS,
    "new values": NEW_VALUES,
    "constructors": CONSTRUCTORS,
    "copies": COPIES,
}


@pytest.mark.parametrize("name", CASES)
def test_exactly_the_files_that_may_need_the_change_too_are_shown(project, name):
    before, after = side(CASES[name], 1), side(CASES[name], 2)
    shown = set(re.findall(r"(?m)^## (\S+)", context_of(project, before, after)))
    unchanged = {path for path in after if after[path] == before[path]}
    assert shown & unchanged == {path for path in after if "SHOWN" in after[path]}


def test_a_type_that_has_the_new_method_is_not_said_to_lack_it(project):
    before, after = side(NEW_METHODS, 1), side(NEW_METHODS, 2)
    after["Memory.java"] = before["Memory.java"].replace("1; }", "1; }\n  public void delete(String key) {}")
    after["Disk.java"] = before["Disk.java"] = after["Memory.java"].replace("Memory", "Disk")
    assert "## Disk.java (overrides Store.delete)\n" in context_of(project, before, after)
