// Moves a matrix between global memory and a `subwarp_square`. Its lines are its rows or its
// columns, whichever lie closer together in memory, and become the square's rows.
#pragma once

#if defined(__CUDACC__)

#include "pivlet/detail/base/config.hpp"
#include "pivlet/detail/base/element.hpp"
#include "pivlet/detail/base/ptx.hpp"
#include "pivlet/detail/gpu/subwarp_square.hpp"

PIVLET_NAMESPACE_BEGIN(detail::device)

template <class S>
struct stored_lines {
  S* data;
  std::int64_t line_stride;
  std::int64_t step;  // Along a line.
  region part;        // What moves besides the diagonal, with the lines as rows.
  bool is_packed;     // Each line's part follows the one before.
};

/// Loads if `S` is const, and otherwise stores. A load ends with `ptx::finish_copies` and a `sync`,
/// which are the caller's.
template <class Square, class S>
class square_transfer {
  using V = typename Square::value;
  using wide_piece = piece<V, Square::wide>;
  static constexpr bool loads = std::is_const_v<S>;
  /// A team's operands may be in shared memory, which `ptx::start_copy` cannot read.
  static constexpr bool is_global = !Square::members::is_alone;
  static constexpr bool converts = is_narrow<std::remove_const_t<S>>;

 public:
  __device__ PIVLET_INLINE static void run(V* square, stored_lines<S> lines, int padding) {
    const auto in_bytes = static_cast<unsigned>(lines.line_stride | padding) * unsigned{sizeof(V)};
    const auto address = static_cast<unsigned>(reinterpret_cast<std::uintptr_t>(lines.data));
    const bool is_plain = lines.step == 1 && lines.part == region::whole;
    if (!converts && is_plain && (address | in_bytes) % sizeof(wide_piece) == 0) {
      in_pieces(square, lines, padding);
    } else if (is_plain) {
      in_contiguous_lines(square, lines.data, lines.line_stride, padding);
    } else {
      in_any_layout(square, lines.data, lines.line_stride, lines.step, lines.part, lines.is_packed,
                    padding);
    }
  }

 private:
  /// Neighbouring lanes take neighbouring pieces, of one line or of several.
  __device__ PIVLET_INLINE static void in_pieces(V* square, stored_lines<S> lines, int padding) {
    constexpr int per_line = Square::capacity / Square::wide;
    constexpr int at_once = Square::lanes / per_line;
    static_assert(at_once > 0);
    const int line = Square::members::rank() / per_line;
    const int column = Square::members::rank() % per_line * Square::wide;
    auto* staged = reinterpret_cast<wide_piece*>(square + line * Square::pitch + column);
    S* own = lines.data + (line - padding) * lines.line_stride + (column - padding);
    const int skipped = column < padding ? Square::capacity : padding - line;
#pragma unroll
    for (int done = 0; done < Square::capacity;
         done += at_once, own += at_once * lines.line_stride) {
      if (done < skipped) continue;
      wide_piece& place = staged[done * Square::pitch / Square::wide];
      if constexpr (loads && !is_global) {
        place = *reinterpret_cast<const wide_piece*>(own);
      } else if constexpr (loads) {
        ptx::start_copy(&place, reinterpret_cast<const wide_piece*>(own));
      } else {
        *reinterpret_cast<wide_piece*>(own) = place;
      }
    }
  }

  __device__ PIVLET_OUT_OF_LINE static void in_contiguous_lines(V* square, S* data,
                                                                std::int64_t line_stride,
                                                                int padding) {
    V* staged = ptx::computed_once(square) + padding * Square::pitch + Square::own(0);
    S* own = data + (Square::own(0) - padding);
#pragma unroll 4
    for (int line = padding; line < Square::capacity;
         ++line, staged += Square::pitch, own += line_stride) {
#pragma unroll
      for (int r = 0; r < Square::lane_rows; ++r) {
        if (Square::own(r) >= padding) move(staged + r * Square::lanes, own + r * Square::lanes);
      }
    }
  }

  __device__ PIVLET_OUT_OF_LINE static void in_any_layout(V* square, S* data,
                                                          std::int64_t line_stride,
                                                          std::int64_t step, region part,
                                                          bool is_packed, int padding) {
    V* staged = ptx::computed_once(square) + padding * Square::pitch + Square::own(0);
    S* own = data + (Square::own(0) - padding) * step;
    PIVLET_ROLLED
    for (int line = padding; line < Square::capacity; ++line, staged += Square::pitch) {
      const int first = part == region::above_diagonal ? line : padding;
      const int last = part == region::below_diagonal ? line + 1 : Square::capacity;
#pragma unroll
      for (int r = 0; r < Square::lane_rows; ++r) {
        if (first <= Square::own(r) && Square::own(r) < last)
          move(staged + r * Square::lanes, own + r * Square::lanes * step);
      }
      // The next line of an upper triangle starts one entry further along.
      own += is_packed ? (last - first - (part == region::above_diagonal ? 1 : 0)) * step
                       : line_stride;
    }
  }

  __device__ PIVLET_INLINE static void move(V* staged, S* element) {
    if constexpr (is_global) __builtin_assume(__isGlobal(element));
    if constexpr (!loads) {
      store(element, *staged);
    } else if constexpr (converts || !is_global) {
      *staged = load(element);
    } else {  // A caller's complex number may be aligned only as its parts are.
#pragma unroll
      for (int i = 0; i < (is_complex<V> ? 2 : 1); ++i)
        ptx::start_copy(reinterpret_cast<part_of<V>*>(staged) + i,
                        reinterpret_cast<const part_of<V>*>(element) + i);
    }
  }
};

PIVLET_NAMESPACE_END

#endif
