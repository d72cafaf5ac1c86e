#pragma once

#include <string>

#include "io/array.hpp"
#include "io/file_error.hpp"

// The readers tell the format from the content, and throw file_error on a file they refuse.
// `check` applies to .npy and Matrix Market files, which state their shape.
namespace examples::io {

/// Reads a .npy file of any shape, or a Matrix Market file as a dense (rows, columns) array.
array read_array(const std::string& path, const shape_check& check = {});

/// Reads poses from a NeRF transforms.json, from text, or from what `read_array` reads.
///
/// The shape is (batch axes..., n, n), with at least one batch axis. n is 4, and 3x4 poses gain
/// the row 0 0 0 1; only an array of square matrices gives another n. The values are real.
/// A `file_format::trajectory` alone has the shape (count, 7): a position, then xyzw.
array read_poses(const std::string& path, const shape_check& check = {});

/// What `read_poses` makes of an array from `path`, and of its shape alone. Both may refuse it.
array squared(array poses, const std::string& path);
shape_type squared_shape(shape_type shape, const std::string& path);

/// Reads normals from text, or from what `read_array` reads if its last axis is 3.
/// The shape is (count, 3), and the values are real.
array read_normals(const std::string& path);

/// The same for points.
array read_points(const std::string& path);

}  // namespace examples::io
