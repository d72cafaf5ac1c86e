// How a thread of a batch reaches its matrix: the first input and the square output pass through
// shared memory, so that the warp's accesses coalesce.
#pragma once

#if defined(__CUDACC__) && !defined(__CUDACC_RTC__)

#include "pivlet/detail/base/config.hpp"
#include "pivlet/detail/call/job.hpp"
#include "pivlet/detail/context/lane_context.hpp"
#include "pivlet/detail/gpu/kernel_plan.hpp"
#include "pivlet/detail/gpu/staging_buffer.hpp"

PIVLET_NAMESPACE_BEGIN(detail::device)

/// A whole warp's squares. The output takes the input's place.
template <class Routine, int Order>
class staged_squares {
  using T = typename Routine::real;
  using job_type = job_for<Routine>;
  using buffer = staging_buffer<T, kernel_shape<Order, Order, 1, Order, 1>, shape::square>;

 public:
  using square = typename buffer::lane_share;

  /// The square output's position, or 0 if there is none.
  static constexpr int output = [] {
    int position = Routine::operands::count - 1;
    while (position > 0 && !(Routine::operands::at(position).is_output &&
                             Routine::operands::at(position).is_square()))
      --position;
    return position;
  }();

  /// Packed triangles are not staged.
  __device__ PIVLET_INLINE static bool is_used(const job_type& batch) {
    return !Routine::operands::has_symmetric || !batch.options.has(option::packed);
  }

  // These two are for the whole warp. `is_plain` is as for `warp_kernel`.
  __device__ PIVLET_INLINE void load(const job_type& batch, std::int64_t first, bool is_plain) {
    if (PIVLET_UNLIKELY(!is_plain)) {
      load_any(batch, first);
    } else {
      buffer_.start_load_run(batch.operands[0], {first, warp_size, Order});
    }
    ptx::finish_copies();
    __syncwarp();
  }

  __device__ PIVLET_INLINE void store(const job_type& batch, std::int64_t first, bool is_plain,
                                      bool is_written) {
    __syncwarp();
    const bool all_are_written = __all_sync(whole_warp, is_written) != 0;
    if (PIVLET_UNLIKELY(!is_plain || !all_are_written)) {
      store_any(batch, first, is_written, all_are_written);
    } else {
      buffer_.store_run(batch.operands[output], {first, warp_size, Order});
    }
  }

  // These two are for one thread.
  __device__ PIVLET_INLINE square read(const job_type& batch, bool transposed) {
    operand source = batch.operands[0];
    if (transposed)
      source.item_packing = is_staged_by_columns(source) ? packing::by_rows : packing::by_columns;
    return buffer_.read(source, {0, warp_size, Order});
  }
  __device__ PIVLET_INLINE void write(const job_type& batch, const square& values) {
    buffer_.write(values, batch.operands[output], {0, warp_size, Order});
  }

 private:
  __device__ PIVLET_INLINE static warp_slice slice_of(const job_type& batch, std::int64_t first) {
    return {first, static_cast<int>(least<std::int64_t>(batch.count - first, warp_size)), Order};
  }
  __device__ PIVLET_OUT_OF_LINE void load_any(const job_type& batch, std::int64_t first) {
    ptx::computed_once(&buffer_)->start_load(operand(batch.operands[0]), slice_of(batch, first));
  }
  __device__ PIVLET_OUT_OF_LINE void store_any(const job_type& batch, std::int64_t first,
                                               bool is_written, bool all_are_written) {
    ptx::computed_once(&buffer_)->store(operand(batch.operands[output]), slice_of(batch, first),
                                        is_written, all_are_written);
  }

  buffer buffer_;
};

/// A `lane_context`'s access to them. Columns go straight from and to global memory.
template <class Routine, int Order>
struct staged_access : item_access<typename Routine::real> {
  using T = typename Routine::real;
  using direct = item_access<T>;
  using squares = staged_squares<Routine, Order>;

  squares& staged;
  const job_for<Routine>& batch;
  bool& is_written;

  template <class Stored, class Context, class Local>
  __device__ PIVLET_INLINE void load(const Context& context, int position, int first,
                                     bool transposed, Local& values) const {
    if constexpr (std::is_same_v<Local, typename squares::square>) {
      if (position == 0) {
        values = staged.read(batch, transposed);
        return;
      }
    } else if constexpr (is_in_pieces<Local>) {
      if (const Stored* start = aligned_column<Stored>(position, first)) {
        Stored entries[std::size_t{Order}];
        read_pieces<Order>(start, entries);
        for_each_of<Order>([&](int i)
                               PIVLET_INLINE_LAMBDA { values(i) = static_cast<T>(entries[i]); });
        return;
      }
    }
    direct::template load<Stored>(context, position, first, transposed, values);
  }

  template <class Stored, class Context, class Local>
  __device__ PIVLET_INLINE void store(const Context& context, int position, int first, bool wanted,
                                      const Local& values) const {
    if constexpr (std::is_same_v<Local, typename squares::square>) {
      if (position == squares::output) {
        is_written = true;
        return staged.write(batch, values);
      }
    } else if constexpr (is_in_pieces<Local>) {
      if (Stored* start = aligned_column<Stored>(position, first)) {
        Stored entries[std::size_t{Order}];
        for_each_of<Order>(
            [&](int i) PIVLET_INLINE_LAMBDA { entries[i] = static_cast<Stored>(values(i)); });
        return write_pieces<Order>(start, entries);
      }
    }
    direct::template store<Stored>(context, position, first, wanted, values);
  }

  template <class Stored, class Context, class Local>
  __device__ PIVLET_INLINE void load_triangle(const Context& context, int position,
                                              Local& values) const {
    if (squares::is_used(batch))
      return load<Stored>(context, position, 0, batch.options.is_upper(), values);
    direct::template load_triangle<Stored>(context, position, values);
  }

 private:
  template <class Local>
  static constexpr bool is_in_pieces = Order % 2 == 0 &&
                                       sizeof(Local::elements) == Order * sizeof(T);

  /// Null unless the column is contiguous, and aligned for its pieces.
  template <class Stored>
  __device__ PIVLET_INLINE Stored* aligned_column(int position, int first) const {
    const auto column = this->work.operands[position].template as<Stored>().from(0, first);
    constexpr std::size_t alignment = piece_dividing<Stored, Order> * sizeof(Stored);
    return column.row_stride == 1 && reinterpret_cast<std::uintptr_t>(column.data) % alignment == 0
               ? column.data
               : nullptr;
  }
};

PIVLET_NAMESPACE_END

#endif
