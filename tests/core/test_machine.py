"""Cores and memory under made-up control groups."""

import os

import psutil
import pytest

from mlcli.core import machine
from tests.cli_support import write

MIB = 2**20
pytestmark = pytest.mark.skipif(os.name == "nt", reason="mount tables hold POSIX paths")

V2 = "30 25 0:26 {root} {top} rw,nosuid shared:4 - cgroup2 cgroup2 rw,nsdelegate\n"
V1 = (
    "22 1 8:1 / / rw - ext4 /dev/sda1 rw\n"
    "36 25 0:31 {root} {top}/cpuset rw - cgroup cgroup rw,cpuset\n"
    "37 25 0:32 {root} {top}/cpu rw - cgroup cgroup rw,cpu,cpuacct\n"
    "38 25 0:33 {root} {top}/memory rw - cgroup cgroup rw,memory\n"
)
IN_V1 = "4:memory:/pod/box\n3:cpu,cpuacct:/pod/box\n2:cpuset:/\n0::/\n"


def version_1(folder, cap, quota):
    return {
        f"memory/{folder}/memory.limit_in_bytes": cap,
        f"cpu/{folder}/cpu.cfs_quota_us": quota,
        f"cpu/{folder}/cpu.cfs_period_us": 100_000,
    }


UNLIMITED_V1 = (9223372036854771712, -1)
CASES = {
    "no cgroups": ("", "/", "", {}, 16, 4096),
    "2, unlimited": (V2, "/", "0::/\n", {"memory.max": "max", "cpu.max": "max 100000"}, 16, 4096),
    "2, a container": (V2, "/", "0::/\n", {"memory.max": 512 * MIB, "cpu.max": "5 10"}, 1, 512),
    "2, over the host": (V2, "/", "0::/\n", {"memory.max": 2**40, "cpu.max": "99 1"}, 16, 4096),
    "2, the tightest ancestor": (
        V2, "/", "0::/pod/box:1\n",
        {
            "pod/memory.max": 300 * MIB, "pod/box:1/memory.max": 900 * MIB, "other/memory.max": MIB,
            "pod/cpu.max": "max 100000", "pod/box:1/cpu.max": "250000 100000",
        },
        3, 300,
    ),
    "1, unlimited": (V1, "/", IN_V1, version_1("pod/box", *UNLIMITED_V1), 16, 4096),
    "1, nested": (
        V1, "/", IN_V1,
        version_1("pod/box", *UNLIMITED_V1) | version_1("pod", 700 * MIB, 400_000), 4, 700,
    ),
    "1, a branch mounted": (V1, "/pod/box", IN_V1, version_1(".", 256 * MIB, 200_000), 2, 256),
}  # fmt: skip


@pytest.mark.parametrize("case", CASES)
def test_limits_follow_the_control_groups(case, tmp_path, monkeypatch):
    mounts, root, groups, files, cores, megabytes = CASES[case]
    if mounts:
        write(tmp_path / "self/mountinfo", mounts.format(root=root, top=tmp_path / "top"))
        write(tmp_path / "self/cgroup", groups)
    for name, value in files.items():
        write(tmp_path / "top" / name, f"{value}\n")
    host = psutil.virtual_memory()._replace(total=4096 * MIB)
    monkeypatch.setattr(machine, "PROCESS", tmp_path / "self")
    monkeypatch.setattr(psutil, "virtual_memory", lambda: host)
    monkeypatch.setattr(os, "sched_getaffinity", lambda _: set(range(16)), raising=False)
    assert machine.available_cores() == cores
    assert machine.total_memory.__wrapped__() == megabytes * MIB
