"""How much memory a call may ask for. The extension asks once, when it loads the library."""

import os
import re
import resource
from collections.abc import Iterator
from pathlib import Path, PurePosixPath

_PROCESS = Path("/proc/self")

# By the type of a control group's file system, which is of version 1 or 2.
_LIMIT_FILES = {"cgroup": "memory.limit_in_bytes", "cgroup2": "memory.max"}


def call_limit() -> int:
    """The system promises more than it has, so this is half of what the process can have."""
    machine = os.sysconf("SC_PHYS_PAGES") * os.sysconf("SC_PAGE_SIZE")
    ulimits = (resource.getrlimit(kind)[0] for kind in (resource.RLIMIT_AS, resource.RLIMIT_DATA))
    limits = [machine, *ulimits, *_container_limits()]
    return min(limit for limit in limits if limit > 0) // 2  # no limit reads as -1


def _container_limits() -> Iterator[int]:
    """Those of the process's control group and of its ancestors, as far as it can see them."""
    groups = _own_groups()
    for kind, root, mount_point in _mounts():
        group = groups.get(kind)
        if group is None or not group.is_relative_to(root):
            continue
        below = group.relative_to(root)
        for folder in (below, *below.parents):
            text = _read(mount_point / folder / _LIMIT_FILES[kind]).strip()
            if text.isdecimal():  # and not "max"
                yield int(text)


def _own_groups() -> dict[str, PurePosixPath]:
    """The group that accounts for the process's memory, by the type of its file system."""
    groups = {}
    for controllers, path in re.findall(r"(?m)^\d+:([^:]*):(.*)$", _read(_PROCESS / "cgroup")):
        if not controllers:
            groups["cgroup2"] = PurePosixPath(path)
        elif "memory" in controllers.split(","):
            groups["cgroup"] = PurePosixPath(path)
    return groups


def _mounts() -> Iterator[tuple[str, str, Path]]:
    """For each mount of control groups: its type, the group at its top, and its place."""
    line = r"(?m)^\S+ \S+ \S+ (\S+) (\S+) .* - (cgroup2?) "
    for root, mount_point, kind in re.findall(line, _read(_PROCESS / "mountinfo")):
        yield kind, _unescaped(root), Path(_unescaped(mount_point))


def _unescaped(path: str) -> str:
    """The kernel writes a space or a backslash in octal."""
    return re.sub(r"\\([0-7]{3})", lambda match: chr(int(match[1], 8)), path)


def _read(path: Path) -> str:
    """The text of a file that not every system has."""
    try:
        return os.fsdecode(path.read_bytes())
    except OSError:
        return ""
