"""Refuse work that cannot fit, before it is allocated."""

import os

from mlcli.core.errors import UserError

GIB = 2**30


def memory_limit() -> int:
    """The bytes that one array may take: half of the machine's memory."""
    if not hasattr(os, "sysconf"):
        return 8 * GIB
    return os.sysconf("SC_PHYS_PAGES") * os.sysconf("SC_PAGE_SIZE") // 2


def require_memory(size: int, work: str, alternative: str) -> None:
    """Refuse `work` if it needs more bytes than the limit, and say what to do instead."""
    limit = memory_limit()
    if size > limit:
        raise UserError(
            f"{work} needs {size // GIB:,} GiB of memory, and the limit here is "
            f"{limit // GIB:,} GiB. {alternative}"
        )
