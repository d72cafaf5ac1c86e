"""Rotations in NumPy, by other formulas than the library's."""

import numpy as np

MOST_EPSILONS = 8  # The library's bound for a normal's quaternion.


def unit(vectors):
    vectors = np.asarray(vectors, np.longdouble)
    vectors = vectors / np.abs(vectors).max(-1, keepdims=True)
    return vectors / np.sqrt((vectors**2).sum(-1, keepdims=True))


def rotate(wxyz, vector):
    """Returns q v q*, which is longer or shorter than v unless q has unit length."""
    w, axis = np.split(wxyz.astype(np.longdouble), [1], axis=-1)
    along = (axis * vector).sum(-1, keepdims=True)
    square = (axis * axis).sum(-1, keepdims=True)
    return (w * w - square) * vector + 2 * along * axis + 2 * w * np.cross(axis, vector)


def orientation_errors(normals, wxyz):
    """Returns how far from each unit normal its quaternion takes +z."""
    return np.sqrt(((rotate(wxyz, np.array([0, 0, 1])) - unit(normals)) ** 2).sum(-1))


def poses_of_tum(rows):
    wxyz = unit(rows[:, [7, 4, 5, 6]])
    poses = np.tile(np.eye(4), (len(rows), 1, 1))
    poses[:, :3, :3] = np.stack([rotate(wxyz, axis) for axis in np.eye(3)], -1)
    poses[:, :3, 3] = rows[:, 1:4]
    return poses
