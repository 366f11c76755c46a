"""Builds the wheel's two binaries: libdlfft with Go, and the extension with a C compiler.

To build for another system, set GOOS, GOARCH and CC, as `make wheels` does.
"""

import os
import shlex
import shutil
import subprocess
import sysconfig
import tempfile
from pathlib import Path
from typing import Any, NamedTuple

from hatchling.builders.hooks.plugin.interface import BuildHookInterface

# One binary serves every CPython from this one on.
OLDEST_PYTHON = (3, 10)


class System(NamedTuple):
    """What differs between operating systems. {source} is libdlfft's folder."""

    platform_tag: str
    machines: dict[str, str]  # the tag's name for each GOARCH
    hide_go_symbols: str
    extension_flags: list[str]
    environment: dict[str, str]


SYSTEMS = {
    "linux": System(
        "linux",
        {
            "amd64": "x86_64",
            "arm64": "aarch64",
            "386": "i686",
            "arm": "armv7l",
            "loong64": "loongarch64",
        },
        "-Wl,--version-script={source}/exports.map",
        ["-ldl", "-lm"],
        {},
    ),
    "darwin": System(
        "macosx_12_0",  # the oldest that Go runs on
        {"amd64": "x86_64"},
        "-Wl,-exported_symbol,_dlfft_*",
        ["-Wl,-undefined,dynamic_lookup"],
        {"MACOSX_DEPLOYMENT_TARGET": "12.0"},
    ),
}


class BinaryHook(BuildHookInterface[Any]):
    def initialize(self, version: str, build_data: dict[str, Any]) -> None:
        if shutil.which("go") is None:
            raise RuntimeError("building dlfft needs Go on the PATH; a built wheel does not")
        goos, goarch = run(["go", "env", "GOOS", "GOARCH"]).split()
        if goos not in SYSTEMS:
            raise RuntimeError(f"dlfft's Python package builds for Linux and macOS, not {goos}")
        root, system = Path(self.root), SYSTEMS[goos]
        self.scratch = tempfile.TemporaryDirectory()
        scratch = Path(self.scratch.name)
        folder = root / "python" / "dlfft" if version == "editable" else scratch
        library, extension = folder / "libdlfft.so", folder / "_core.abi3.so"
        build_library(root, system, library)
        build_extension(root, system, copy_headers(scratch / "include"), extension)

        python = "cp{}{}".format(*OLDEST_PYTHON)
        platform = f"{system.platform_tag}_{system.machines.get(goarch, goarch)}"
        build_data.update(pure_python=False, tag=f"{python}-abi3-{platform}")
        if version != "editable":
            build_data["force_include"] = {str(f): f"dlfft/{f.name}" for f in (library, extension)}

    def finalize(self, version: str, build_data: dict[str, Any], artifact_path: str) -> None:
        self.scratch.cleanup()


def run(command: list[str], **options: Any) -> str:
    return str(subprocess.check_output(command, text=True, **options))


def build_library(root: Path, system: System, target: Path) -> None:
    link = system.hide_go_symbols.format(source=root / "cmd" / "libdlfft")
    flags = ["-buildmode=c-shared", "-buildvcs=false", "-trimpath"]
    flags += [f"""-ldflags=-s -w -extldflags "'{link}'" """]
    environment = os.environ | system.environment | {"CGO_ENABLED": "1"}
    run(["go", "build", *flags, "-o", str(target), "./cmd/libdlfft"], cwd=root, env=environment)
    target.with_suffix(".h").unlink(missing_ok=True)


def copy_headers(folder: Path) -> Path:
    """This Python's headers, in a form that a cross-compiler for the same word size can use.

    Debian's pyconfig.h only includes another file, which it has for one architecture.
    """
    shutil.copytree(sysconfig.get_path("include"), folder, copy_function=shutil.copyfile)
    settings = {"_GNU_SOURCE": 1} | {
        name: value
        for name, value in sysconfig.get_config_vars().items()
        if name.startswith(("HAVE_", "SIZEOF_", "ALIGNOF_", "WORDS_", "Py_GIL_")) and value
    }
    lines = (f"#define {name} {value}\n" for name, value in settings.items())
    (folder / "pyconfig.h").write_text("".join(lines))
    return folder


def build_extension(root: Path, system: System, headers: Path, target: Path) -> None:
    compiler = shlex.split(os.environ.get("CC", "cc"))
    flags = ["-std=c11", "-O2", "-g0", "-Wall", "-Wextra"]
    flags += ["-shared", "-fPIC", "-fvisibility=hidden"]
    flags += ["-DPy_LIMITED_API=0x{:02X}{:02X}0000".format(*OLDEST_PYTHON)]
    flags += ["-I", str(headers), "-I", str(root / "cmd" / "libdlfft")]
    flags += shlex.split(os.environ.get("CFLAGS", ""))
    sources = sorted(map(str, (root / "python" / "extension").glob("*.c")))
    command = [*compiler, *flags, *sources, "-o", str(target), *system.extension_flags]
    run(command, env=os.environ | system.environment)
