"""The makers' own programs, each set up as a user would to reach the scripted model with a dummy key."""

import json
import os
import subprocess
from dataclasses import dataclass
from pathlib import Path

from tests.providers.namespace import UNSHARE, URL, run_isolated
from tests.support.programs import require_program
from tests.support.project import CLAWSWEEP

KEY = "dummy-key"
_CODEX = f"""\
model = "gpt-5.5"
model_provider = "scripted"
[model_providers.scripted]
name = "scripted"
base_url = "{URL}/v1"
env_key = "SCRIPTED_KEY"
request_max_retries = 0
stream_max_retries = 0
"""
_OPENCODE = {
    "npm": "@ai-sdk/openai-compatible",
    "options": {"baseURL": f"{URL}/v1", "apiKey": KEY},
    "models": {"m": {}},
}
_PI = {"baseUrl": f"{URL}/v1", "api": "openai-completions", "apiKey": KEY, "models": [{"id": "m"}]}
_HOME = {
    ".codex/config.toml": _CODEX,
    ".config/opencode/opencode.json": json.dumps({"provider": {"scripted": _OPENCODE}}),
    ".pi/agent/models.json": json.dumps({"providers": {"scripted": _PI}}),
    ".pi/agent/settings.json": json.dumps({"retry": {"enabled": False}}),
}
_VARIABLES = {
    "SCRIPTED_KEY": KEY,
    "ANTHROPIC_API_KEY": KEY,
    "ANTHROPIC_BASE_URL": URL,
    "OPENCODE_DISABLE_MODELS_FETCH": "1",
    "CLAWPATCH_PROVIDER_RETRIES": "0",
    "CLAWPATCH_ACPX_PROMPT_RETRIES": "0",
}
MODELS = {"codex": None, "claude": None, "opencode": "scripted/m", "pi": "scripted/m", "acpx": "opencode:scripted/m"}


@dataclass
class RealAgent:
    name: str
    root: Path

    @classmethod
    def set_up(cls, name, root, monkeypatch):
        # Only these tests see the agents, so that no other can start one outside a network namespace.
        monkeypatch.setenv("PATH", str(Path(__file__).parent / "node_modules" / ".bin"), prepend=os.pathsep)
        for program in (name, "unshare", *(["opencode"] if name == "acpx" else [])):
            require_program(program)
        if subprocess.run([*UNSHARE, "true"], capture_output=True).returncode:
            require_program("permission to make a network namespace")
        for path, content in _HOME.items():
            (Path.home() / path).parent.mkdir(parents=True, exist_ok=True)
            (Path.home() / path).write_text(content)
        # Codex wants its home outside the temporary folder.
        (temporary := root.parent / "tmp").mkdir()
        chosen = {"CLAWPATCH_PROVIDER": name, "CLAWPATCH_MODEL": MODELS[name] or "", "TMPDIR": str(temporary)}
        for variable, value in (_VARIABLES | chosen).items():
            monkeypatch.setenv(variable, value)
        return cls(name, root)

    def run(self, *args, model, status=0):
        outcome = run_isolated([*CLAWSWEEP, *args], self.root, *(model if isinstance(model, list) else [model]))
        assert outcome.status == status, f"exit {outcome.status}\n{outcome.stdout}\n{outcome.stderr}"
        assert "Traceback" not in outcome.stderr, outcome.stderr
        assert not outcome.survivors
        return outcome

    @property
    def has_tools(self):
        return self.name != "acpx"

    def name_of(self, tool):
        """The name by which this agent's model calls a tool of ours."""
        return {"codex": "mcp__lookups.", "claude": "mcp__lookups__", "opencode": "lookups_", "pi": ""}[
            self.name
        ] + tool

    def writing(self, path, text):
        """The tool call by which this agent's model creates a file."""
        if self.name == "codex":
            added = "".join(f"+{line}\n" for line in text.splitlines())
            return ["apply_patch", f"*** Begin Patch\n*** Add File: {path}\n{added}*** End Patch"]
        name, key = {"claude": ("Write", "file_path"), "pi": ("write", "path")}.get(self.name, ("write", "filePath"))
        return [name, {key: path, "content": text}]

    def reading_copy(self, path):
        """The tool call by which this agent's model is meant to read the private copy."""
        return [self.name_of("read_file"), {"path": path}] if self.name == "codex" else self.reading(path)

    def reading(self, path):
        if self.name == "codex":
            return ["exec_command", {"cmd": f"cat {path}"}]
        name, key = {"claude": ("Read", "file_path"), "pi": ("read", "path")}.get(self.name, ("read", "filePath"))
        return [name, {key: path}]
