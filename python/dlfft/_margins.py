"""Any mode of convolution as a "valid" one, of an input with margins that its edge fills."""

from typing import Any, TypeVar

# Integers, in a NumPy array or a PyTorch tensor.
Positions = TypeVar("Positions", bound=Any)


def margins(mode: str, kernel_length: int) -> tuple[int, int]:
    """How many points the mode reads before the start of an axis, and after its end."""
    if mode == "full":
        return kernel_length - 1, kernel_length - 1
    if mode == "same":
        return kernel_length // 2, (kernel_length - 1) // 2
    return 0, 0


def sources(edge: str, positions: Positions, length: int) -> Positions:
    """The points of an axis that stand at these positions, for any edge but "constant"."""
    if edge == "wrap":
        positions = positions % length
    elif edge == "reflect":
        in_period = positions % (2 * length)
        positions = in_period.clip(max=2 * length - 1 - in_period)
    else:
        positions = positions.clip(0, length - 1)
    return positions
