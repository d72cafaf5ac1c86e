// The driver that runs kernel/many_vectors.hpp on the GPU. Each warp factors the matrix for itself,
// and then takes tiles of vectors through shared memory. A checked call marks the items that it
// does not accept, and the team kernel then takes those.
#pragma once

#if defined(__CUDACC__) && !defined(__CUDACC_RTC__)

#include "pivlet/detail/base/config.hpp"
#include "pivlet/detail/base/ptx.hpp"
#include "pivlet/detail/call/job.hpp"
#include "pivlet/detail/context/run_item.hpp"
#include "pivlet/detail/context/vector_tile.hpp"
#include "pivlet/detail/gpu/doubt_marks.hpp"
#include "pivlet/detail/gpu/launch.hpp"
#include "pivlet/detail/gpu/team_driver.hpp"

PIVLET_NAMESPACE_BEGIN(detail::device)

/// A warp's tile, with 16 bytes of each row for each thread.
template <class V>
struct vector_tile {
  using T = part_of<V>;
  static constexpr int per_thread = 16 / int{sizeof(T)};
  static constexpr int width = warp_size * per_thread;
  using part = bundle<T, per_thread>;
  static constexpr int pitch = warp_size + 1;  // In parts. It spreads a vector over the banks.

  part* rows;
  int row_count;
  std::int64_t first;  // Of the batch's items.
  int count;

  /// Calls `move(in_tile, in_memory, slot)` for each entry of the items' `column`. Neighbouring
  /// threads follow the shorter stride, so that accesses coalesce.
  template <class Move>
  __device__ PIVLET_INLINE void for_each_entry(const operand& batch, int column, const int* places,
                                               Move move) const {
    const bool by_vectors =
        batch.has_pointers || llabs(batch.row_stride) < llabs(batch.batch_stride);
    // A thread keeps to one row, and so needs few instructions for each entry.
    const int together = by_vectors ? warp_size / row_count : warp_size;  // Vectors.
    const int lane = lane_in_warp();
    const int first_slot = by_vectors ? lane / row_count : lane;
    if (first_slot >= together) return;
    PIVLET_ROLLED
    for (int i = by_vectors ? lane % row_count : 0; i < row_count;
         i += by_vectors ? row_count : 1) {
      T* const row = rows[places[i] * pitch].packs;
      if (batch.has_pointers) {
        PIVLET_ROLLED
        for (int slot = first_slot; slot < count; slot += together)
          move(row + slot, part_in_row(batch.at<V>(first + slot).from(0, column), i), slot);
        continue;
      }
      T* entry = part_in_row(batch.at<V>(first + first_slot).from(0, column), i);
      const std::int64_t step = together * batch.batch_stride * rows_per_entry<V>;
      PIVLET_ROLLED
      for (int slot = first_slot; slot < count; slot += together, entry += step)
        move(row + slot, entry, slot);
    }
  }
};

/// What a launch does. A matrix's status covers columns that many blocks solve, and in place none
/// may be stored until all are accepted. So a checked call may need a launch for each step.
struct tile_steps {
  bool clears_marks;
  bool checks;
  bool stores;
  int parts;  // The blocks that share a matrix's columns.
};

template <class Algorithm>
class vector_program {
  using routine = typename Algorithm::routine;
  using T = typename routine::real;
  using V = typename routine::stored;
  using tile = vector_tile<V>;
  using marks = doubt_marks<routine>;

 public:
  struct storage {
    typename Algorithm::system system;
    bool doubts[tile::width];
  };

  /// The factorisation and the tile use this in turn.
  static constexpr std::size_t scratch_bytes(int order) {
    return most(Algorithm::scratch(order).total(), static_cast<std::size_t>(order) *
                                                       rows_per_entry<V> * tile::pitch *
                                                       sizeof(typename tile::part));
  }

  __device__ PIVLET_INLINE vector_program(storage& shared, void* scratch,
                                          const job_for<routine>& batch)
      : shared_(shared), scratch_(scratch), batch_(batch) {}

  /// A broadcast counts as one matrix, whose vectors are the items.
  __device__ PIVLET_INLINE void run(tile_steps steps) const {
    const bool is_broadcast = batch_.shape.k < many_columns;
    const int part = static_cast<int>(blockIdx.x) % steps.parts;
    const std::int64_t index = static_cast<int>(blockIdx.x) / steps.parts;
    if (steps.clears_marks) {
      if (warp_.is_leader()) marks::set(batch_, index, false);
      return;
    }
    if (routine::is_checked && !steps.checks &&
        __any_sync(whole_warp, marks::is_set(batch_, index)))
      return;

    const bool is_usable = prepare(index);
    const vector_batches vectors = is_broadcast ? vector_batches::of_items(batch_)
                                                : vector_batches::of_columns<V>(batch_, index);
    const std::int64_t last = is_broadcast ? batch_.count : batch_.shape.k;
    bool are_accepted = is_usable;
    PIVLET_ROLLED
    for (std::int64_t first = std::int64_t{part} * tile::width;
         first < last && (is_broadcast || are_accepted);
         first += std::int64_t{steps.parts} * tile::width) {
      const tile at{static_cast<typename tile::part*>(scratch_), batch_.shape.n * rows_per_entry<V>,
                    first, static_cast<int>(least<std::int64_t>(last - first, tile::width))};
      are_accepted = is_usable && solve(at, vectors, steps.stores, is_broadcast);
      if (is_broadcast) finish_items(at, is_usable, are_accepted);
    }
    if (is_broadcast) return;
    if constexpr (routine::is_checked) {
      if (!are_accepted && warp_.is_leader()) marks::set(batch_, index);
    } else if (part == 0 && !is_usable) {
      fail(index);
    } else if (part == 0 && warp_.is_leader()) {
      batch_.statuses.write(index, status::ok);
    }
  }

 private:
  __device__ PIVLET_INLINE scratch_memory memory() const {
    return scratch_memory::at(scratch_, Algorithm::scratch(batch_.shape.n));
  }

  __device__ PIVLET_INLINE bool prepare(std::int64_t index) const {
    const item_for<routine> work = item_of<routine>(batch_, index, batch_.shape.n);
    findings unused;
    const bool is_usable =
        Algorithm::prepare(team_context<V, team>(warp_, memory(), work, unused), shared_.system);
    __syncwarp();
    return is_usable;
  }

  /// For an unchecked call, whose recovery only fills the output.
  __device__ PIVLET_INLINE void fail(std::int64_t index) const {
    recover_in_batch<routine>(warp_, memory(), batch_, index, 0);
  }

  /// Solves for every column of a tile's items, and returns whether all are accepted. If they
  /// `are_apart`, each has its own status, and those that are not accepted get a flag in `doubts`.
  __device__ PIVLET_INLINE bool solve(const tile& at, const vector_batches& vectors, bool stores,
                                      bool are_apart) const {
    const int lane = lane_in_warp();
    bool* const doubts = shared_.doubts + lane * tile::per_thread;
    for (int i = 0; i < tile::per_thread; ++i) doubts[i] = false;
    const bool checks_first =
        routine::is_checked && vectors.columns > 1 && vectors.may_be_in_place();
    bool are_accepted = true;
    PIVLET_ROLLED
    for (int turn = checks_first ? -vectors.columns : 0; turn < vectors.columns; ++turn) {
      const int column = turn < 0 ? turn + vectors.columns : turn;
      if (at.count < tile::width) {
        PIVLET_ROLLED
        for (int i = 0; i < at.row_count; ++i) at.rows[i * tile::pitch + lane] = {};
        __syncwarp();
      }
      at.for_each_entry(vectors.b, column, shared_.system.rows_of_b,
                        [](T* in_tile, const T* in_memory, int /*slot*/)
                            PIVLET_INLINE_LAMBDA { ptx::start_copy(in_tile, in_memory); });
      ptx::finish_copies();
      __syncwarp();
      const bool is_accepted = shared_.system.template solve<routine::is_checked>(
          at.rows + lane, tile::pitch, are_apart ? doubts : nullptr);
      are_accepted = __all_sync(whole_warp, are_accepted && is_accepted);
      __syncwarp();
      if (stores && turn >= 0 && (are_accepted || are_apart)) {
        at.for_each_entry(vectors.x, column, shared_.system.rows_of_x,
                          [&](const T* in_tile, T* in_memory, int slot) PIVLET_INLINE_LAMBDA {
                            if (are_accepted || !shared_.doubts[slot]) *in_memory = *in_tile;
                          });
      }
      __syncwarp();
    }
    return are_accepted;
  }

  __device__ PIVLET_INLINE void finish_items(const tile& at, bool is_usable,
                                             bool are_accepted) const {
    if (!routine::is_checked && !is_usable) {
      PIVLET_ROLLED
      for (int slot = 0; slot < at.count; ++slot) {
        if constexpr (!routine::is_checked) fail(at.first + slot);
      }
      return;
    }
    PIVLET_ROLLED
    for (int slot = lane_in_warp(); slot < at.count; slot += warp_size) {
      if (are_accepted || (is_usable && !shared_.doubts[slot])) {
        batch_.statuses.write(at.first + slot, status::ok);
      } else {
        marks::set(batch_, at.first + slot);
      }
    }
    __syncwarp();
  }

  storage& shared_;
  void* scratch_;
  const job_for<routine>& batch_;
  team warp_ = team::of_subwarp(warp_size);
};

/// A block is one warp.
inline constexpr int resident_vector_blocks = resident_team_threads / warp_size;

template <class Algorithm>
PIVLET_KERNEL void __launch_bounds__(warp_size, resident_vector_blocks)
    vector_kernel(const PIVLET_GRID_CONSTANT job_for<typename Algorithm::routine> batch,
                  const tile_steps steps) {
  // NOLINTNEXTLINE(bugprone-dynamic-static-initializers): shared memory is never initialised.
  __shared__ typename vector_program<Algorithm>::storage shared;
  // NOLINTNEXTLINE(readability-redundant-declaration): each kernel declares it for itself.
  extern __shared__ scratch_storage<scratch_alignment> pivlet_team_memory[];
  vector_program<Algorithm>(shared, pivlet_team_memory, batch).run(steps);
}

template <class Algorithm>
error launch_tiles(gpu where, const job_for<typename Algorithm::routine>& batch) {
  using routine = typename Algorithm::routine;
  device_facts device;
  if (error e = device.read()) return e;
  const bool is_broadcast = batch.shape.k < many_columns;
  // No more warps than can run at once, since each repeats the factorisation.
  const auto parts = static_cast<int>(least(
      groups_of(vector_tile<typename routine::stored>::width,
                is_broadcast ? batch.count : batch.shape.k),
      most<std::int64_t>(
          device.multiprocessors * resident_vector_blocks / (is_broadcast ? 1 : batch.count), 1)));
  const auto run = [&](const auto& matrices, std::int64_t count, tile_steps steps) {
    return launch(
        vector_kernel<Algorithm>,
        {count * steps.parts, warp_size, vector_program<Algorithm>::scratch_bytes(batch.shape.n)},
        where, matrices, steps);
  };
  if (is_broadcast) return run(batch, 1, {false, true, true, parts});
  // Without statuses the mark is in x, where a store would erase it.
  const bool checks_first =
      routine::is_checked &&
      (batch.statuses.data == nullptr || vector_batches::of_items(batch).may_be_in_place());
  return launch_in_parts(batch, most_blocks, [&](const auto& some) {
    error e;
    if (routine::is_checked) e = run(some, some.count, {true, false, false, 1});
    if (!e) e = run(some, some.count, {false, true, !checks_first, parts});
    if (!e && checks_first) e = run(some, some.count, {false, false, true, parts});
    return e;
  });
}

template <class Algorithm>
error run_in_tiles(gpu where, const job_for<typename Algorithm::routine>& batch,
                   [[maybe_unused]] workspace_request given) {
  using routine = typename Algorithm::routine;
  if constexpr (routine::is_checked) {
    return run_in_teams<routine>(where, batch, given, launch_tiles<Algorithm>);
  } else {
    return launch_tiles<Algorithm>(where, batch);
  }
}

PIVLET_NAMESPACE_END

#endif
