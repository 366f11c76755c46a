"""Builds the wheel's two binaries: libdlfft with Go, and the extension with a C compiler."""

import os
import shlex
import shutil
import subprocess
import sysconfig
from pathlib import Path
from typing import Any

from hatchling.builders.hooks.plugin.interface import BuildHookInterface


class BinaryHook(BuildHookInterface[Any]):
    def initialize(self, version: str, build_data: dict[str, Any]) -> None:
        root = Path(self.root)
        package = root / "python" / "dlfft"
        build_library(root, package / "libdlfft.so")
        build_extension(root, package / "_core.abi3.so")
        platform = sysconfig.get_platform().replace("-", "_").replace(".", "_")
        build_data.update(pure_python=False, tag=f"cp311-abi3-{platform}")


def build_library(root: Path, target: Path) -> None:
    if shutil.which("go") is None:
        raise RuntimeError("building dlfft needs Go on the PATH; a built wheel does not")
    flags = ["-buildmode=c-shared", "-buildvcs=false", "-trimpath"]
    exports = root / "cmd" / "libdlfft" / "exports.map"
    flags += [f"""-ldflags=-s -w -extldflags "'-Wl,--version-script={exports}'" """]
    subprocess.run(
        ["go", "build", *flags, "-o", target, "./cmd/libdlfft"],
        cwd=root,
        env=os.environ | {"CGO_ENABLED": "1"},
        check=True,
    )
    target.with_suffix(".h").unlink(missing_ok=True)


def build_extension(root: Path, target: Path) -> None:
    compiler = shlex.split(os.environ.get("CC", "cc"))
    flags = ["-std=c11", "-O2", "-Wall", "-Wextra", "-shared", "-fPIC", "-fvisibility=hidden"]
    flags += ["-DPy_LIMITED_API=0x030B0000", *shlex.split(os.environ.get("CFLAGS", ""))]
    includes = ["-I", sysconfig.get_path("include"), "-I", str(root / "cmd" / "libdlfft")]
    sources = sorted((root / "python" / "extension").glob("*.c"))
    subprocess.run([*compiler, *flags, *includes, *sources, "-o", target, "-ldl"], check=True)
