"""Blur a stack of images in a .npy file on a Dask cluster, a few images at a time.

    python blur_stack.py stack.npy blurred.npy --sigma 4

Workers read and write the files themselves, so no image passes through this process. With
--scheduler, every worker needs dlfft, and both files at the same paths on a shared file system.
"""

import argparse
import math
import os
from pathlib import Path

import dlfft
import numpy as np
from distributed import Client


def gaussian(shape: tuple[int, ...], sigma: float) -> dlfft.Filter:
    """A blur of float32 images that wraps around their edges."""
    rows, columns = dlfft.fftfreq(shape[0]), dlfft.rfftfreq(shape[1])
    response = np.exp(-2 * (np.pi * sigma) ** 2 * np.add.outer(rows**2, columns**2))
    return dlfft.Filter.from_response(response.astype(np.float32), real_shape=shape)


def blur_chunk(chunk: slice, blur: dlfft.Filter, source: Path, target: Path) -> None:
    images = blur(np.load(source, mmap_mode="r")[chunk]).astype(np.float32, copy=False)
    start = np.load(target, mmap_mode="r").offset + chunk.start * images[0].nbytes
    # Not through a mapping, where machines that share a page would undo each other's writes.
    with target.open("r+b") as file:
        file.seek(start)
        file.write(np.ascontiguousarray(images))


def connect(scheduler: str | None, processes: int) -> Client:
    if scheduler:
        return Client(scheduler)  # type: ignore[no-untyped-call]
    return Client(  # type: ignore[no-untyped-call]
        n_workers=processes, threads_per_worker=1, host="127.0.0.1", dashboard_address=None
    )


def parse_arguments() -> tuple[argparse.Namespace, tuple[int, ...]]:
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter
    )
    parser.add_argument("source", type=Path, help="real images, as images x rows x columns")
    parser.add_argument("target", type=Path, help="the float32 file to create")
    parser.add_argument("--sigma", type=float, default=2.0, help="in pixels (default: 2)")
    parser.add_argument("--chunk", type=int, default=16, help="images in a task (default: 16)")
    parser.add_argument("--scheduler", help="a cluster's address (default: start a local one)")
    parser.add_argument("--processes", type=int, default=os.cpu_count(), help="of a local cluster")
    args = parser.parse_args()
    if args.chunk < 1 or args.processes < 1 or not 0 <= args.sigma < math.inf:
        parser.error(
            "--chunk and --processes must be positive, and --sigma finite and not negative"
        )
    try:
        stack = np.lib.format.open_memmap(args.source, "r")
    except (OSError, ValueError) as error:
        parser.error(f"cannot read {args.source}: {error}")
    if stack.ndim != 3 or stack.size == 0 or not np.can_cast(stack.dtype, np.float64):
        parser.error(f"{args.source} holds {stack.shape} of {stack.dtype}, not real images")
    if args.target.exists() and args.target.samefile(args.source):
        parser.error("the target must not be the source")
    return args, stack.shape


def main() -> None:
    args, shape = parse_arguments()
    chunks = [slice(start, start + args.chunk) for start in range(0, shape[0], args.chunk)]
    files = {"source": args.source.resolve(), "target": args.target.resolve()}
    with connect(args.scheduler, args.processes) as client:
        np.lib.format.open_memmap(args.target, "w+", np.float32, shape).flush()
        # As a task's result, the filter is prepared once on each worker, not once for each chunk.
        blur = client.submit(gaussian, shape[1:], args.sigma)
        client.gather(client.map(blur_chunk, chunks, blur=blur, **files))


if __name__ == "__main__":
    main()
