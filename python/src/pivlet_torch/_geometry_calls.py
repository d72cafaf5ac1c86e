"""Geometry with statuses, in float32 and float64. Matrices act on column vectors.

A pose is (..., 4, 4) with a last row of 0 0 0 1, or (..., 3, 4). A quaternion may have any length,
and its components are in the given `order`. A packed symmetric matrix is its upper rows in turn.
"""

from typing import Literal

from torch import Tensor

from . import _geometry
from ._status import ArgumentError, Result

Order = Literal["wxyz", "xyzw"]


def _rolled(q: Tensor, order: Order, shift: int) -> Tensor:
    if order not in ("wxyz", "xyzw"):
        raise ArgumentError(f"order: expected 'wxyz' or 'xyzw', got {order!r}")
    return q.roll(shift, -1) if order == "xyzw" and q.dim() > 0 else q


def _wxyz(q: Tensor, order: Order) -> Tensor:
    return _rolled(q, order, 1)


def _in_order(order: Order, q: Tensor, status: Tensor) -> Result:
    return Result(_rolled(q, order, -1), status)


def rigid_inverse(a: Tensor) -> Result:
    """Inverts poses [R t]. One that is scaled, sheared or mirrored is WRONG_KIND."""
    return Result(*_geometry.rigid_inverse(a))


def similarity_inverse(a: Tensor) -> Result:
    """Inverts poses [sR t], with s > 0."""
    return Result(*_geometry.similarity_inverse(a))


def affine_inverse(a: Tensor) -> Result:
    """Inverts any poses [A t]."""
    return Result(*_geometry.affine_inverse(a))


def intrinsics_inverse(a: Tensor) -> Result:
    """Inverts [fx skew cx; 0 fy cy; 0 0 1], as 3x3 or padded to 4x4."""
    return Result(*_geometry.intrinsics_inverse(a))


def perspective_inverse(a: Tensor) -> Result:
    """Inverts 4x4 perspective projections, of OpenGL, Direct3D, Vulkan or Gaussian splatting."""
    return Result(*_geometry.perspective_inverse(a))


def orthographic_inverse(a: Tensor) -> Result:
    """Inverts 4x4 orthographic projections."""
    return Result(*_geometry.orthographic_inverse(a))


def nearest_rotation(a: Tensor) -> Result:
    """The rotation nearest to a 2x2 or 3x3 matrix. A pose keeps its translation."""
    return Result(*_geometry.nearest_rotation(a))


def polar(a: Tensor) -> Result:
    """The value is (rotation, stretch), whose product is the 2x2 or 3x3 `a`."""
    rotation, stretch, status = _geometry.polar(a)
    return Result((rotation, stretch), status)


def normalize(q: Tensor, *, order: Order = "wxyz") -> Result:
    """The unit quaternion. One that is zero or not finite gives the identity."""
    return _in_order(order, *_geometry.normalize(_wxyz(q, order)))


def quaternion_multiply(a: Tensor, b: Tensor, *, order: Order = "wxyz") -> Result:
    """Hamilton's product, not normalised. It rotates by `b`, and then by `a`."""
    return _in_order(order, *_geometry.quaternion_multiply(_wxyz(a, order), _wxyz(b, order)))


def rotate(q: Tensor, v: Tensor, *, order: Order = "wxyz") -> Result:
    """Rotates the vectors `v`, of shape (..., 3)."""
    return Result(*_geometry.rotate(_wxyz(q, order), v))


def to_rotation(q: Tensor, *, order: Order = "wxyz") -> Result:
    """The 3x3 rotation matrix."""
    return Result(*_geometry.to_rotation(_wxyz(q, order)))


def to_quaternion(r: Tensor, *, order: Order = "wxyz") -> Result:
    """The unit quaternion, with w >= 0. A matrix that is no rotation is WRONG_KIND."""
    return _in_order(order, *_geometry.to_quaternion(r))


def normal_to_quaternion(normals: Tensor, *, order: Order = "wxyz") -> Result:
    """The unit quaternions that rotate +z to `normals`, of shape (..., 3) and any length.

    A normal that is zero or not finite gives the identity.
    """
    return _in_order(order, *_geometry.normal_to_quaternion(normals))


def normal_to_frame(normals: Tensor) -> Result:
    """The same rotations as matrices, whose columns are two tangents and the unit normal."""
    return Result(*_geometry.normal_to_frame(normals))


def so3_exp(w: Tensor, *, order: Order | None = None) -> Result:
    """The 3x3 turn by |w| radians about `w` or, given an `order`, its unit quaternion."""
    if order is None:
        return Result(*_geometry.so3_exp(w))
    return _in_order(order, *_geometry.so3_exp_quaternion(w))


def so3_log(r: Tensor, *, order: Order = "wxyz") -> Result:
    """The rotation vector of a 3x3 rotation, or of a quaternion. Its angle is at most pi."""
    return Result(*_geometry.so3_log(_wxyz(r, order) if r.shape[-1:] == (4,) else r))


def se3_exp(twist: Tensor) -> Result:
    """The 4x4 pose of a twist (v, w), of shape (..., 6)."""
    return Result(*_geometry.se3_exp(twist))


def se3_log(pose: Tensor) -> Result:
    """The twist of a rigid pose, with the translational part first."""
    return Result(*_geometry.se3_log(pose))


def to_covariance(q: Tensor, scales: Tensor, *, order: Order = "wxyz") -> Result:
    """A splat's 3x3 covariance R S Sᵀ Rᵀ. The scales are standard deviations."""
    return Result(*_geometry.to_covariance(_wxyz(q, order), scales))


def to_packed_covariance(q: Tensor, scales: Tensor, *, order: Order = "wxyz") -> Result:
    """The same, as xx xy xz yy yz zz."""
    return Result(*_geometry.to_packed_covariance(_wxyz(q, order), scales))


def transform_covariance(m: Tensor, c: Tensor) -> Result:
    """m c mᵀ, for a 2x3 or 3x3 `m`. It is packed if `c` is."""
    return Result(*_geometry.transform_covariance(m, c))


def to_conic(c: Tensor) -> Result:
    """The inverse of a 2x2 covariance, or of one packed as xx xy yy. Cull those that are not OK."""
    return Result(*_geometry.to_conic(c))
