"""What calls return and raise."""

from enum import IntEnum
from typing import Any, NamedTuple

import torch


class ArgumentError(ValueError, RuntimeError):
    """A wrong type, device or shape. It is a RuntimeError too, as torch.linalg's would be."""


class LinAlgWarning(RuntimeWarning):
    """A result was computed, but few of its digits, or none, may be right."""


class Status(IntEnum):
    """The values in a status tensor. Those above ILL_CONDITIONED mean that there is no result."""

    OK = 0
    ILL_CONDITIONED = 1
    SINGULAR = 2
    NON_FINITE = 3
    INVALID_ARGUMENT = 4
    WRONG_KIND = 5
    NOT_POSITIVE_DEFINITE = 6
    NOT_CONVERGED = 8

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
    """A tensor, or a tuple of them, and a uint8 status for each item of the batch."""

    value: Any
    status: torch.Tensor

    @property
    def ok(self) -> torch.Tensor:
        """A boolean for each item: whether its status is OK."""
        return self.status == Status.OK.value
