"""Transform a volume in a .npy file on a Dask cluster that has too little memory to hold it.

    python transform_volume.py volume.npy spectrum.npy --memory 1GiB

A real volume gives its half spectrum, as rfftn does. Workers read and write the files themselves,
so no block passes through this process. With --scheduler, every worker needs dlfft, and both files
at the same paths on a shared file system.
"""

import argparse
import math
import os
from pathlib import Path
from typing import Any

import dask
import dask.array as da
import dlfft.dask
import numpy as np
from dask.utils import parse_bytes
from distributed import Client
from numpy.typing import NDArray

# A worker holds its interpreter, of over 100 MiB, and about ten blocks: a task's copies and the
# exchange's buffers. Smaller blocks would be slower, as each sends a piece to every other.
BLOCKS_IN_MEMORY = 32


class Volume:
    """A .npy file that tasks read or write a block at a time. It is open only meanwhile."""

    def __init__(self, path: Path) -> None:
        mapped = np.lib.format.open_memmap(path, "r")
        self.path, self.offset = path.resolve(), mapped.offset
        self.shape, self.ndim, self.dtype = mapped.shape, mapped.ndim, mapped.dtype

    def __getitem__(self, region: tuple[slice, ...]) -> NDArray[Any]:
        return np.array(np.load(self.path, mmap_mode="r")[region])

    def __setitem__(self, region: tuple[slice, ...], block: NDArray[Any]) -> None:
        first_plane, first_row, first_column = (part.start for part in region)
        has_whole_rows = block.shape[2] == self.shape[2]
        # Not through a mapping, where machines that share a page would undo each other's writes.
        with self.path.open("r+b") as file:
            for i, plane in enumerate(block, first_plane):
                for j, run in enumerate([plane] if has_whole_rows else plane, first_row):
                    start = (i * self.shape[1] + j) * self.shape[2] + first_column
                    file.seek(self.offset + start * self.dtype.itemsize)
                    file.write(np.ascontiguousarray(run))


def transform(source: Path, target: Path, memory: int) -> None:
    """On the current cluster, whose workers have that many bytes each."""
    block_bytes = memory // BLOCKS_IN_MEMORY
    # Dask also merges blocks up to this size for an exchange.
    with dask.config.set({"array.chunk-size": block_bytes}):
        slabs = da.from_array(Volume(source), chunks=("auto", -1, -1), name=False)
        spectrum = (dlfft.dask.fftn if slabs.dtype.kind == "c" else dlfft.dask.rfftn)(slabs)
    np.lib.format.open_memmap(target, "w+", spectrum.dtype, spectrum.shape).flush()
    da.store(spectrum, Volume(target), lock=False)  # type: ignore[arg-type]


def start_cluster(processes: int, memory: int) -> Client:
    # By default the exchange's buffers take over a gigabyte, whatever the limit.
    buffer = memory // BLOCKS_IN_MEMORY
    settings = {"distributed.p2p.comm.buffer": buffer, "distributed.p2p.storage.buffer": buffer}
    with dask.config.set(settings):
        return Client(
            n_workers=processes,
            threads_per_worker=1,
            memory_limit=memory,
            host="127.0.0.1",
            dashboard_address=None,
        )


def parse_arguments() -> argparse.Namespace:
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter
    )
    parser.add_argument("source", type=Path, help="a 3D array, real or complex")
    parser.add_argument("target", type=Path, help="the file to create")
    parser.add_argument(
        "--memory", type=parse_bytes, default="1GiB", help="of each worker (default: 1GiB)"
    )
    parser.add_argument("--scheduler", help="a cluster's address (default: start a local one)")
    parser.add_argument("--processes", type=int, default=os.cpu_count(), help="of a local cluster")
    args = parser.parse_args()
    if args.processes < 1 or args.memory < parse_bytes("200MiB"):
        parser.error("--processes must be positive, and --memory at least 200MiB")
    try:
        volume = Volume(args.source)
    except (OSError, ValueError) as error:
        parser.error(f"cannot read {args.source}: {error}")
    if volume.ndim != 3 or math.prod(volume.shape) == 0 or not np.can_cast(volume.dtype, complex):
        parser.error(f"{args.source} holds {volume.shape} of {volume.dtype}, not a volume")
    if args.target.exists() and args.target.samefile(args.source):
        parser.error("the target must not be the source")
    return args


def main() -> None:
    args = parse_arguments()
    with Client(args.scheduler) if args.scheduler else start_cluster(args.processes, args.memory):
        transform(args.source, args.target, args.memory)


if __name__ == "__main__":
    main()
