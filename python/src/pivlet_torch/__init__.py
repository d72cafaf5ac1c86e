"""pivlet's batched linear algebra and geometry, for PyTorch.

`pivlet_torch.linalg` stands in for torch.linalg. The functions here give a `Result` instead: a
value, and a status for each item. Bad numbers never raise, and an item with no result has
derivatives of zero. A wrong type, device or shape is a ValueError.
"""

from importlib.metadata import version
from pathlib import Path

from . import linalg
from ._algebra_calls import (
    cholesky,
    det,
    eigh,
    eigvalsh,
    inverse,
    lstsq,
    lu_factor,
    lu_solve,
    pinv,
    qr,
    slogdet,
    solve,
    solve_positive_definite,
    solve_triangular,
    svd,
    svdvals,
)
from ._geometry_calls import (
    affine_inverse,
    intrinsics_inverse,
    nearest_rotation,
    normal_to_frame,
    normal_to_quaternion,
    normalize,
    orthographic_inverse,
    perspective_inverse,
    polar,
    quaternion_multiply,
    rigid_inverse,
    rotate,
    se3_exp,
    se3_log,
    similarity_inverse,
    so3_exp,
    so3_log,
    to_conic,
    to_covariance,
    to_packed_covariance,
    to_quaternion,
    to_rotation,
    transform_covariance,
)
from ._status import LinAlgWarning, Result, Status

__version__ = version("pivlet-torch")
__all__ = [
    "LinAlgWarning",
    "Result",
    "Status",
    "affine_inverse",
    "cholesky",
    "det",
    "eigh",
    "eigvalsh",
    "get_include",
    "intrinsics_inverse",
    "inverse",
    "linalg",
    "lstsq",
    "lu_factor",
    "lu_solve",
    "nearest_rotation",
    "normal_to_frame",
    "normal_to_quaternion",
    "normalize",
    "orthographic_inverse",
    "perspective_inverse",
    "pinv",
    "polar",
    "qr",
    "quaternion_multiply",
    "rigid_inverse",
    "rotate",
    "se3_exp",
    "se3_log",
    "similarity_inverse",
    "slogdet",
    "so3_exp",
    "so3_log",
    "solve",
    "solve_positive_definite",
    "solve_triangular",
    "svd",
    "svdvals",
    "to_conic",
    "to_covariance",
    "to_packed_covariance",
    "to_quaternion",
    "to_rotation",
    "transform_covariance",
]


def get_include() -> str:
    """The folder to put on the include path of your own kernels, for <pivlet/pivlet.hpp>."""
    return str(Path(__file__).with_name("include"))
