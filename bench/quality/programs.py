"""Runs clawsweep or clawpatch on a case, with a state folder, a cache and a folder of prompts of its own."""

import os
import shlex
import shutil
import subprocess
import sys
from dataclasses import dataclass
from pathlib import Path

from bench.quality.arms import Arm, Reported, run_folder
from bench.quality.cases import Subject
from clawsweep.errors import ClawsweepError, Exit
from clawsweep.state.features import Feature
from clawsweep.state.findings import Finding


@dataclass(frozen=True)
class Program:
    arm: Arm
    subject: Subject

    @property
    def folder(self) -> Path:
        return run_folder(self.subject, self.arm.part, self.arm.name)

    @property
    def handoff(self) -> Path:
        return self.folder / "handoff"

    def review(self) -> subprocess.CompletedProcess[str]:
        self.handoff.mkdir(parents=True, exist_ok=True)
        provider = "handoff" if self.arm.kind == "clawsweep" else "codex"
        scope = ["--since", "main"]
        if self.subject.audited:
            scope = [word for feature in self.features() for word in ("--feature", feature.id)]
        return self._run("review", *scope, "--provider", provider, *self.arm.flags)

    def features(self) -> list[Feature]:
        """Returns the smallest feature that owns the audited file, or all that share it out by symbol."""
        if not (self.folder / "state/features").is_dir():
            for command in ["map"] if self.arm.kind == "clawsweep" else ["init", "map"]:
                if (done := self._run(command)).returncode:
                    raise ClawsweepError(f"{command} failed: {done.stderr}")
        features = [Feature.model_validate_json(path.read_bytes()) for path in self._records("features")]
        shares = [(each, file) for each in features for file in each.owned_files if file.path == self.subject.audited]
        if not shares:
            raise ClawsweepError(f"no feature owns {self.subject.audited}")
        owners = [feature for feature, _ in shares]
        return owners if any(file.symbols for _, file in shares) else [min(owners, key=lambda f: len(f.owned_files))]

    def findings(self) -> list[Reported]:
        records = (Finding.model_validate_json(path.read_bytes()) for path in self._records("findings"))
        return [
            Reported(
                place=finding.place.location if finding.place else "",
                title=finding.title,
                explanation=f"{finding.reasoning} {finding.reproduction or ''}",
                rating=f"{finding.severity} severity, {finding.confidence} confidence, {finding.category}",
                in_full=finding.is_serious,
            )
            for finding in records
            if finding.status in ("open", "uncertain")
        ]

    def _records(self, kind: str) -> list[Path]:
        return sorted(self.folder.glob(f"state/{kind}/*.json"))

    def _run(self, *arguments: str) -> subprocess.CompletedProcess[str]:
        env = os.environ | {"CLAWPATCH_HANDOFF_DIR": str(self.handoff), "XDG_CACHE_HOME": str(self.folder / "cache")}
        if self.arm.kind == "clawpatch":
            env["PATH"] = f"{self._install_codex()}{os.pathsep}{env['PATH']}"
        command = [*self.arm.program, "--state-dir", str(self.folder / "state"), *arguments]
        return subprocess.run(command, cwd=self.subject.checkout, env=env, capture_output=True, text=True, check=False)

    def _install_codex(self) -> Path:
        if shutil.which("go"):
            raise ClawsweepError("take go off PATH: clawpatch would run it, and it downloads modules", Exit.USAGE)
        codex = self.folder / "bin/codex"
        codex.parent.mkdir(parents=True, exist_ok=True)
        stand_in = shlex.join([sys.executable, "-IS", str(Path(__file__).with_name("codex.py"))])
        codex.write_text(f'#!/bin/sh\nexec {stand_in} "$@"\n')
        codex.chmod(0o755)
        return codex.parent
