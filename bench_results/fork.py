"""Time a Filter in a worker of a default Pool and of a DataLoader, against the parent that made it.

    python bench_results/fork.py > bench_results/fork.txt

Every round forks a new worker. A figure is the median over the rounds of the parent's time divided
by the worker's, each of which is the median of its calls after the first.
"""

import multiprocessing
import statistics
import time
from collections.abc import Callable
from typing import TypeAlias

import dlfft
import numpy as np
import torch

SHAPES = ((64, 64), (256, 256), (1024, 1024))
ROUNDS = 15
ROUND_SECONDS = 0.05

Shape: TypeAlias = tuple[int, int]
Times: TypeAlias = tuple[float, float]

images = {shape: np.random.default_rng(1).standard_normal(shape, np.float32) for shape in SHAPES}
filters = {shape: dlfft.Filter(image) for shape, image in images.items()}
expected = {shape: filters[shape](image) for shape, image in images.items()}


def time_calls(shape: Shape) -> Times:
    """The seconds of the first call, and of a later one."""
    blur, image, out = filters[shape], images[shape].copy(), np.empty(shape, np.float32)
    times: list[float] = []
    end = time.perf_counter() + ROUND_SECONDS
    while len(times) < 10 or time.perf_counter() < end:
        start = time.perf_counter()
        blur(image, out=out)
        times.append(time.perf_counter() - start)
    if not np.array_equal(out, expected[shape]):
        raise AssertionError(f"the result for {shape} is not the parent's")
    return times[0], statistics.median(times[1:])


def in_pool(shape: Shape) -> Times:
    with multiprocessing.Pool(1) as pool:
        return pool.apply(time_calls, (shape,))


def in_dataloader(shape: Shape) -> Times:
    shapes = torch.utils.data.TensorDataset(torch.tensor([shape]))
    [(first, later)] = torch.utils.data.DataLoader(shapes, num_workers=1, collate_fn=time_batch)
    return first, later


def time_batch(batch: list[tuple[torch.Tensor]]) -> Times:
    height, width = batch[0][0].tolist()
    return time_calls((height, width))


def report(name: str, in_worker: Callable[[Shape], Times], shape: Shape) -> None:
    rounds = [(time_calls(shape)[1], *in_worker(shape)) for _ in range(ROUNDS)]
    parent, first, _ = map(statistics.median, zip(*rounds, strict=True))
    speed = statistics.median(own / workers for own, _, workers in rounds)
    print(f"{name:<12}{shape!s:<14}{parent * 1e6:>10.1f} µs{speed:>15.2f}x{first * 1e3:>14.1f} ms")


if __name__ == "__main__":
    print(f"float32; simd {dlfft.simd_level()}; start method {multiprocessing.get_start_method()}")
    print(f"{'worker':<12}{'shape':<14}{'parent':>13}{'speed in worker':>16}{'its first call':>17}")
    for size in SHAPES:
        report("Pool", in_pool, size)
        report("DataLoader", in_dataloader, size)
