"""Put the loops' machine code into the wheel, so that no first run has to compile them.

HATCH_BUILD_NO_HOOKS=true skips this. So does any failure, since a run can compile what it needs.
"""

import subprocess
import sys
from pathlib import Path
from typing import Any

from hatchling.builders.hooks.plugin.interface import BuildHookInterface

NEEDED = ("msgspec", "numba", "numpy", "threadpoolctl")


class Precompile(BuildHookInterface[Any]):
    def dependencies(self) -> list[str]:
        return [each for each in self.metadata.core.dependencies if each.startswith(NEEDED)]

    def initialize(self, version: str, build_data: dict[str, Any]) -> None:
        command = [sys.executable, "-m", "mlcli.precompile"]
        done = subprocess.run(command, cwd=self.root, stdout=subprocess.PIPE, encoding="utf-8")
        for file in done.stdout.splitlines():
            build_data["force_include"][file] = f"mlcli/core/built/{Path(file).name}"
