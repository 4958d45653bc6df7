"""Times `fix` in a large repository, with the `mock` provider and with a scripted agent that edits a private copy.

    python -m bench.fix_speed CLONE RUNS [OTHER_CLAWSWEEP ...]

The programs take turns, each in a clone of its own. The checks and the agent end at once.
"""

import os
import sys
import tempfile
from contextlib import closing
from pathlib import Path

from bench.measure import OURS, Cost, median
from bench.rows.clone import LAUNCHER
from bench.rows.local import Local
from tests.fix.samples import verdicts
from tests.support.scripted import Edit, ScriptedAgent


class Fixing(Local):
    def fix(self, agent: ScriptedAgent, provider: str) -> Cost:
        self._found()
        self.variables["PATH"] = f"{agent.path.parent}{os.pathsep}{os.environ['PATH']}"
        if provider == "codex":
            agent.reply(Edit({self.file.path: self.read(self.file.path).replace("TODO_BUG", "DONE")}), having="plan")
        return self.run(*(provider if part == "mock" else part for part in self._fix))


def main(source: str, runs: str, *others: str) -> None:
    LAUNCHER.submit(int).result()
    with tempfile.TemporaryDirectory() as folder, closing(ScriptedAgent(Path(folder))) as agent:
        agent.always(verdicts("fixed"), having="verdicts")
        programs = [OURS, *([other] for other in others)]
        clones = [Fixing(each, Path(source).resolve(), Path(tempfile.mkdtemp(dir=folder))) for each in programs]
        for provider in ("mock", "codex"):
            rounds = [[clone.fix(agent, provider) for clone in clones] for _ in range(1 + int(runs))]
            for program, (first, *later) in zip(programs, zip(*rounds, strict=True), strict=True):
                times = (f"{cost.wall:.2f} s ({cost.cpu:.2f} CPU)" for cost in (first, median(later)))
                print("{}, {}: first {}, then {}".format(provider, program[0], *times), flush=True)


if __name__ == "__main__":
    main(*sys.argv[1:])
