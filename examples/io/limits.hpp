#pragma once

#include <cstdint>

// A file that is, or claims to be, beyond one of these is refused before memory is set aside.
namespace examples::io {

/// About six million poses. Text and pipes are held in memory whole.
inline constexpr std::int64_t max_text_bytes = std::int64_t{1} << 30;

/// The data of one .npy file. A program holds about twice as much.
inline constexpr std::int64_t max_npy_bytes = std::int64_t{8} << 30;

/// The same for a file that is read a slice at a time. It only keeps offsets from overflowing.
inline constexpr std::int64_t max_sliced_npy_bytes = std::int64_t{1} << 60;

/// NumPy writes about a hundred bytes for an array of numbers.
inline constexpr std::int64_t max_npy_header_bytes = std::int64_t{1} << 20;

/// NumPy's own limit.
inline constexpr std::int64_t max_npy_axes = 64;

/// Rows times columns: a sparse file of three lines can ask for any amount of dense storage.
inline constexpr std::int64_t max_matrix_market_elements = std::int64_t{4096} * 4096;

/// A transforms.json nests five levels deep.
inline constexpr int max_json_depth = 64;

}  // namespace examples::io
