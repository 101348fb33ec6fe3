"""How much memory the jobs on this machine may use together."""

from pathlib import Path

import psutil

SHARE = 0.9
CONTROL_GROUPS = Path("/sys/fs/cgroup")
MEMBERSHIP = Path("/proc/self/cgroup")


def usable_memory_mb() -> int:
    """Return most of what is free, within the limits of a container or a cluster allocation."""
    return int(SHARE * min([psutil.virtual_memory().available, *_limits()]) / 1e6)


def _limits() -> list[int]:
    """List the memory limits of this process's control groups and their ancestors."""
    files = []
    for line in MEMBERSHIP.read_text().splitlines() if MEMBERSHIP.exists() else ():
        _, controller, group = line.split(":", 2)
        name = "memory.limit_in_bytes" if controller else "memory.max"  # Version 1, or 2.
        own = Path(group.lstrip("/"))
        files += [CONTROL_GROUPS / controller / part / name for part in (own, *own.parents)]
    texts = [file.read_text().strip() for file in files if file.is_file()]
    return [int(text) for text in texts if text.isdigit()]
