"""The cores and memory that this process may use, which in a container are not the host's."""

import math
import os
import sys
from collections.abc import Iterator
from functools import cache
from pathlib import Path, PurePosixPath

lazy import psutil

from mlcli.core.process import ulimits

PROCESS = Path("/proc/self")
USABLE = 0.95  # of the memory; the system needs some too

allowance: int | None = None  # bytes beyond which a supervisor, such as Dask's, kills this process


def available_cores() -> int:
    quotas = (
        _numbers(group, "cpu.max") or _numbers(group, "cpu.cfs_quota_us", "cpu.cfs_period_us")
        for group in _cgroups("cpu")
    )
    shares = (math.ceil(time / period) for time, period in filter(None, quotas))
    return min([os.process_cpu_count() or 1, *shares])


@cache
def total_memory() -> int:
    files = ("memory.max", "memory.limit_in_bytes")
    caps = [cap for group in _cgroups("memory") for file in files for cap in _numbers(group, file)]
    return min([psutil.virtual_memory().total, *caps])


def free_memory(processes: int = 1) -> int:
    """The bytes that this process may still take, as one of so many that have equal shares."""
    used = psutil.Process().memory_info()
    own = used.rss - getattr(used, "shared", 0)  # the system can drop the pages of mapped files
    total = min(total_memory(), allowance or sys.maxsize)
    rooms = [int(USABLE * total) // processes - own]
    rooms += [cap - getattr(used, measure) for measure, cap in ulimits().items()]
    return max(min(rooms), 0)


def _cgroups(controller: str) -> Iterator[Path]:
    """The folders of this process's control group and of those above it, in versions 1 and 2."""
    memberships = (line.split(":", 2) for line in _text(PROCESS / "cgroup").splitlines())
    paths = {name: path for _, names, path in memberships for name in names.split(",")}
    for line in _text(PROCESS / "mountinfo").splitlines():
        _, _, _, root, mount, *_, kind, _, options = line.split(" ")
        if kind == "cgroup2" or (kind == "cgroup" and controller in options.split(",")):
            path = PurePosixPath(paths.get("" if kind == "cgroup2" else controller, root))
            # A container may see only its own branch of the tree, mounted as the top.
            below = path.relative_to(root) if path.is_relative_to(root) else PurePosixPath()
            yield from (Path(mount, level) for level in (below, *below.parents))


def _numbers(group: Path, *files: str) -> list[int]:
    """None at all if there is no limit, which is written as max or -1."""
    words = [*_text(group / file).split() for file in files]
    return list(map(int, words)) if all(map(str.isdigit, words)) else []


def _text(path: Path) -> str:
    try:
        return os.fsdecode(path.read_bytes())
    except OSError:
        return ""
