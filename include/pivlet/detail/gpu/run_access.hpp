// How a thread of a batch reaches the rectangles of a decomposition. Each operand passes through
// shared memory when it is wanted, so that the warp's accesses coalesce.
#pragma once

#if defined(__CUDACC__) && !defined(__CUDACC_RTC__)

#include "pivlet/detail/base/config.hpp"
#include "pivlet/detail/base/ptx.hpp"
#include "pivlet/detail/context/lane_context.hpp"
#include "pivlet/detail/gpu/staging_layout.hpp"

PIVLET_NAMESPACE_BEGIN(detail::device)

/// For items of up to `Bytes`, with the gaps of a `share_layout`. Large ones take two turns.
template <int Bytes>
struct run_buffer {
  static constexpr int lanes = Bytes > 256 ? warp_size / 2 : warp_size;
  alignas(16) char bytes[std::size_t{lanes * (Bytes + 16)}];
};

/// A `lane_context`'s access. It goes straight to global memory unless the warp `is_plain`, as for
/// `warp_kernel`, and all of its threads have come the same way.
template <class Routine, class Buffer>
struct run_access : item_access<typename Routine::real, Routine::operation::item_operands> {
  using T = typename Routine::real;
  using direct = item_access<T, Routine::operation::item_operands>;

  Buffer& buffer;
  const job_for<Routine>& batch;
  std::int64_t first_item;
  bool is_plain;

  template <class Stored, class Context, class Local>
  __device__ PIVLET_INLINE void load(const Context& context, int position, int first,
                                     bool transposed, Local& values) const {
    if constexpr (fits<Local>) {
      if (is_run<Local>(position)) {
        in_turns<Local>(position, [&](auto layout, bool is_own_turn, const wide_piece* run,
                                      T* own) PIVLET_INLINE_LAMBDA {
          for_each_piece<decltype(layout)>(pieces(), [&](wide_piece& staged, unsigned start) {
            ptx::start_copy(&staged, run + start);
          });
          ptx::finish_copies();
          __syncwarp();
          if (is_own_turn) read_pieces<size_of<Local>>(own, reinterpret_cast<T*>(values.elements));
        });
        if (is_staged_by_columns(batch.operands[position]) != transposed)
          reorder_by_columns<true>(values);
        return;
      }
    }
    direct::template load<Stored>(context, position, first, transposed, values);
  }

  template <class Stored, class Context, class Local>
  __device__ PIVLET_INLINE void store(const Context& context, int position, int first, bool wanted,
                                      Local values) const {
    if constexpr (fits<Local>) {
      if (is_run<Local>(position)) {
        if (is_staged_by_columns(batch.operands[position])) reorder_by_columns<false>(values);
        return in_turns<Local>(position, [&](auto layout, bool is_own_turn, wide_piece* run,
                                             T* own) PIVLET_INLINE_LAMBDA {
          if (is_own_turn)
            write_pieces<size_of<Local>>(own, reinterpret_cast<const T*>(values.elements));
          __syncwarp();
          for_each_piece<decltype(layout)>(
              pieces(), [&](const wide_piece& staged, unsigned start) { run[start] = staged; });
        });
      }
    }
    direct::template store<Stored>(context, position, first, wanted, values);
  }

  template <class Stored, class Context, class Local>
  __device__ PIVLET_INLINE void load_triangle(const Context& context, int position,
                                              Local& values) const {
    if (batch.options.has(option::packed))
      return direct::template load_triangle<Stored>(context, position, values);
    load<Stored>(context, position, 0, batch.options.is_upper(), values);
  }

 private:
  using wide_piece = piece<T, widest_piece<T>>;

  template <class Local>
  static constexpr int size_of = int{sizeof(Local::elements)} / int{sizeof(T)};
  /// Single values coalesce as they are.
  template <class Local>
  static constexpr bool fits = sizeof(typename Local::value_type) < sizeof(Local::elements) &&
                               Buffer::lanes*(sizeof(Local::elements) + 16) <= sizeof(Buffer);

  template <int Size>
  struct turn_layout : share_layout<T, Size> {
    static constexpr unsigned piece_count = Buffer::lanes * Size / widest_piece<T>;
  };

  __device__ PIVLET_INLINE wide_piece* pieces() const {
    return reinterpret_cast<wide_piece*>(buffer.bytes);
  }

  template <class Local>
  __device__ PIVLET_INLINE bool is_run(int position) const {
    constexpr int entries = sizeof(Local::elements) / sizeof(typename Local::value_type);
    return is_plain && batch.operands[position].batch_stride == entries &&
           __activemask() == whole_warp;
  }

  template <class Local, class Move>
  __device__ PIVLET_INLINE void in_turns(int position, Move move) const {
    using layout = turn_layout<size_of<Local>>;
    const auto lane = static_cast<unsigned>(lane_in_warp());
    for_each_of<warp_size / Buffer::lanes>([&](int turn) PIVLET_INLINE_LAMBDA {
      const warp_slice slice{first_item + turn * Buffer::lanes, Buffer::lanes, 0};
      move(layout{}, static_cast<int>(lane / Buffer::lanes) == turn,
           lane_piece<wide_piece, T, size_of<Local>>(batch.operands[position], slice),
           reinterpret_cast<T*>(buffer.bytes) + layout::offset(lane % Buffer::lanes));
      __syncwarp();
    });
  }
};

PIVLET_NAMESPACE_END

#endif
