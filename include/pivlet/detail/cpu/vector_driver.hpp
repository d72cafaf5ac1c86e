// The driver that runs kernel/many_vectors.hpp on the CPU, with a vector in each SIMD lane. It
// hands each item that it does not accept to the operation's other kernels.
#pragma once

#include "pivlet/backend.hpp"
#include "pivlet/detail/base/config.hpp"
#include "pivlet/detail/call/job.hpp"
#include "pivlet/detail/context/team_context.hpp"
#include "pivlet/detail/cpu/lane_driver.hpp"
#include "pivlet/detail/cpu/team.hpp"
#include "pivlet/detail/cpu/threads.hpp"
#include "pivlet/detail/cpu/vector_tile.hpp"
#include "pivlet/error.hpp"

PIVLET_NAMESPACE_BEGIN(detail::host)

#if !defined(__CUDA_ARCH__)

/// Solves for every column of one tile of items, and returns whether all are accepted, given that
/// they `are_accepted` so far. `doubts` is as for `System::solve`. The items flagged there are not
/// stored; without it, none is unless all are accepted.
template <bool Checked, class V, class System>
PIVLET_OUT_OF_LINE bool solve_tile(const System& system, const vector_batches& vectors,
                                   std::int64_t first, std::int64_t last, bool stores, bool* doubts,
                                   bool are_accepted = true) {
  vector_tile<V> tile(system.order, first, last);
  for (int column = 0; column < vectors.columns; ++column) {
    tile.load(vectors.b, column, system.rows_of_b);
    if (!system.template solve<Checked>(tile.rows, 1, doubts)) are_accepted = false;
    if (stores && (are_accepted || doubts != nullptr))
      tile.store(vectors.x, column, system.rows_of_x, are_accepted ? nullptr : doubts);
  }
  return are_accepted;
}

template <class Algorithm>
class vector_driver {
  using routine = typename Algorithm::routine;
  using system = typename Algorithm::system;
  using V = typename routine::stored;
  static constexpr int width = vector_tile<V>::width;

 public:
  using other_kernels = error (*)(cpu, const job_for<routine>&);

  vector_driver(cpu where, const job_for<routine>& batch, other_kernels others)
      : where_(where), batch_(batch), others_(others) {}

  PIVLET_COLD void run() {
    const int k = batch_.shape.k;
    const std::int64_t items = (chunk() / k / width + 1) * width;
    // A factorisation and its proof take about as long as a thousand columns.
    const std::int64_t matrices = chunk() / (k + (is_broadcast_ ? 0 : 1000)) + 1;
    if (is_broadcast_ && !prepare(0, broadcast_)) return pass_on(where_, 0, batch_.count);
    if (k < many_columns) {
      run_on_threads(where_.threads, batch_.count, items, run_items, this);
    } else if (workers_for(where_.threads, batch_.count, matrices) <
               workers_for(where_.threads, k, chunk())) {
      run_matrices(where_, 0, batch_.count);
    } else {
      const auto run_chunk = [](const void* self, int /*worker*/, std::int64_t first,
                                std::int64_t last) {
        static_cast<const vector_driver*>(self)->run_matrices(cpu{}, first, last);
      };
      run_on_threads(where_.threads, batch_.count, matrices, run_chunk, this);
    }
  }

 private:
  /// One pass over a matrix's columns, which threads share.
  struct column_pass {
    const system& shared;
    vector_batches vectors;
    bool stores;
    mutable shared_counter doubts{};

    static void run(const void* erased, int /*worker*/, std::int64_t first, std::int64_t last) {
      const auto& pass = *static_cast<const column_pass*>(erased);
      for (; first < last; first += width) {
        if (!solve_tile<routine::is_checked, V>(pass.shared, pass.vectors, first, last, pass.stores,
                                                nullptr))
          return static_cast<void>(pass.doubts.fetch_add(1));
      }
    }
  };

  /// The vectors that take about 100 microseconds. They are whole tiles, so that the number of
  /// threads changes no tile, and so no verdict.
  std::int64_t chunk() const {
    const int n = batch_.shape.n * rows_per_entry<V>;
    return ((1 << 21) / (n * (n + 8)) / width + 1) * std::int64_t{width};
  }

  PIVLET_COLD bool prepare(std::int64_t index, system& made) const {
    constexpr scratch_size size = Algorithm::scratch(largest_order_in_tiles<V>);
    scratch_storage<size.total()> storage;
    const item_for<routine> work = item_of<routine>(batch_, index, batch_.shape.n);
    findings unused;
    return Algorithm::prepare(
        team_context<V, team>({}, scratch_memory::at(storage.bytes, size), work, unused), made);
  }

  PIVLET_COLD void pass_on(cpu where, std::int64_t first, std::int64_t last) const {
    if (first == last) return;
    job_for<routine> part = batch_;
    part.skip(first);
    part.count = last - first;
    static_cast<void>(others_(where, part));  // At these orders, they cannot fail.
  }

  PIVLET_COLD bool solve_matrix(cpu where, std::int64_t index) const {
    system own;
    if (!is_broadcast_ && !prepare(index, own)) return false;
    column_pass pass{is_broadcast_ ? broadcast_ : own, vector_batches::of_columns<V>(batch_, index),
                     false};
    const auto accepts_all = [&] {
      run_on_threads(where.threads, batch_.shape.k, chunk(), column_pass::run, &pass);
      return pass.doubts.fetch_add(0) == 0;
    };
    if (routine::is_checked && pass.vectors.may_be_in_place() && !accepts_all()) return false;
    pass.stores = true;
    return accepts_all();
  }

  /// Doubtful neighbours are passed on together, so that they share SIMD packs.
  PIVLET_COLD void run_matrices(cpu where, std::int64_t first, std::int64_t last) const {
    for (std::int64_t index = first; index < last; ++index) {
      if (!solve_matrix(where, index)) continue;
      batch_.statuses.write(index, status::ok);
      pass_on(where, first, index);
      first = index + 1;
    }
    pass_on(where, first, last);
  }

  static void run_items(const void* erased, int /*worker*/, std::int64_t first, std::int64_t last) {
    const auto& self = *static_cast<const vector_driver*>(erased);
    const vector_batches vectors = vector_batches::of_items(self.batch_);
    const bool checks_first =
        routine::is_checked && vectors.columns > 1 && vectors.may_be_in_place();
    for (; first < last; first += width) {
      bool doubts[std::size_t{width}] = {};
      const auto accepts_all = [&](bool stores, bool so_far) {
        return solve_tile<routine::is_checked, V>(self.broadcast_, vectors, first, last, stores,
                                                  doubts, so_far);
      };
      if (accepts_all(true, !checks_first || accepts_all(false, true)) && first + width <= last) {
        write_ok<width>(self.batch_.statuses, first);
      } else {
        self.finish_tile(first, least(first + width, last), doubts);
      }
    }
  }

  PIVLET_COLD void finish_tile(std::int64_t start, std::int64_t last, const bool* doubts) const {
    std::int64_t first = start;
    for (std::int64_t index = start; index < last; ++index) {
      if (doubts[index - start]) continue;
      batch_.statuses.write(index, status::ok);
      pass_on(cpu{}, first, index);
      first = index + 1;
    }
    pass_on(cpu{}, first, last);
  }

  cpu where_;
  const job_for<routine>& batch_;
  other_kernels others_;
  bool is_broadcast_ = has_broadcast_matrix(batch_);
  system broadcast_;
};

#endif

template <class Algorithm, class Job, class Others>
error run_in_tiles([[maybe_unused]] cpu where, [[maybe_unused]] const Job& batch,
                   [[maybe_unused]] Others others) {
#if !defined(__CUDA_ARCH__)  // Spares the device pass from compiling what it would never run.
  vector_driver<Algorithm>(where, batch, others).run();
#endif
  return {};
}

PIVLET_NAMESPACE_END
