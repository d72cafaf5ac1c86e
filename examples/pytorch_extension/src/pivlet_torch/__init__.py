"""pivlet's inverse, solve and normal-to-quaternion, for float32 and float64 tensors.

Each gives a value, and a uint8 status for each matrix or normal. Bad numbers never raise, and a
SINGULAR or NON_FINITE item has a gradient of zero. A wrong type, device or shape is a ValueError.
"""

from enum import IntEnum
from typing import Any, NamedTuple

import torch

from . import _registrations  # noqa: F401

__all__ = ["Result", "Status", "inverse", "normal_to_quaternion", "solve"]


class Status(IntEnum):
    """The values in a status tensor."""

    OK = 0
    ILL_CONDITIONED = 1
    SINGULAR = 2
    NON_FINITE = 3

    # torch.compile 2.13 does not compare a tensor with an enum: `status == Status.OK` would be
    # plain False. It does trace these reflected methods, which compare with an int instead.
    def __eq__(self, other: Any) -> Any:
        return int(self) == other

    def __ne__(self, other: Any) -> Any:
        return int(self) != other

    def __lt__(self, other: Any) -> Any:
        return int(self) < other

    def __le__(self, other: Any) -> Any:
        return int(self) <= other

    def __gt__(self, other: Any) -> Any:
        return int(self) > other

    def __ge__(self, other: Any) -> Any:
        return int(self) >= other

    __hash__ = int.__hash__


class Result(NamedTuple):
    value: torch.Tensor
    status: torch.Tensor

    @property
    def ok(self) -> torch.Tensor:
        """A boolean for each item: whether its status is OK."""
        return self.status == Status.OK.value


def inverse(a: torch.Tensor) -> Result:
    """Inverts `a`, of shape (..., n, n). A singular or non-finite matrix gives NaN."""
    return Result(*torch.ops.pivlet.inverse(a))


def solve(a: torch.Tensor, b: torch.Tensor) -> Result:
    """Solves `a @ x == b`, with the shapes and broadcasting of torch.linalg.solve.

    `b` holds vectors if its shape is (n,) or a.shape[:-1], and is otherwise (..., n, k).
    """
    has_vectors = b.dim() == 1 or b.shape == a.shape[:-1]
    if has_vectors:
        b = b.unsqueeze(-1)
    if a.dim() >= 2 and b.dim() >= 2 and a.shape[:-2] != b.shape[:-2]:
        try:
            batch = torch.broadcast_shapes(a.shape[:-2], b.shape[:-2])
        except RuntimeError as error:
            raise ValueError(
                f"b: expected batch axes that broadcast with a's {tuple(a.shape[:-2])}, "
                f"got {tuple(b.shape[:-2])}"
            ) from error
        a = a.expand(*batch, -1, -1)
        b = b.expand(*batch, -1, -1)
    x, status = torch.ops.pivlet.solve(a, b)
    return Result(x.squeeze(-1) if has_vectors else x, status)


def normal_to_quaternion(normals: torch.Tensor) -> Result:
    """Gives the unit wxyz quaternions that rotate +z to `normals`, of shape (..., 3).

    A normal may have any length. One that is zero or not finite gives the identity.
    """
    return Result(*torch.ops.pivlet.normal_to_quaternion(normals))
