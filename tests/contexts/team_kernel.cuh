// A user's kernel in which each team puts one record through every operation.
#pragma once

#include <cooperative_groups.h>

#include "contexts/record.hpp"
#include "harness/this_backend.hpp"
#include "pivlet/pivlet.hpp"

namespace pivlet_test {

namespace groups = cooperative_groups;

enum class place : std::uint8_t { static_shared, dynamic_shared, global };

struct arrangement {
  place storage = place::dynamic_shared;
  bool has_shared_operands = false;
  bool is_in_place = false;
};

/// Operands that are the record's own `matrix` and `vector` objects.
struct as_objects {
  static constexpr bool knows_size = false;

  template <class Record, class Member>
  __device__ static Member& get(Record* records, int index, int /*n*/, Member Record::*member) {
    return records[index].*member;
  }
};

/// The same for a team whose type is deduced, and so takes the batch kernels' routines.
struct as_objects_in_sized_team : as_objects {
  static constexpr bool knows_size = true;
};

/// Operands that are items of strided views of run-time order.
struct as_items {
  static constexpr bool knows_size = false;

  template <class Record, class T, int N, int Columns>
  __device__ static auto get(Record* records, int index, int n,
                             pivlet::matrix<T, N, Columns> Record::*member) {
    const pivlet::strides steps{sizeof(Record) / sizeof(T), Columns, 1};
    return pivlet::device_matrices((records->*member).data(), index + 1, n,
                                   Columns == N ? n : Columns, steps)[index];
  }

  template <class Record, int N>
  __device__ static auto get(Record* records, int index, int n,
                             pivlet::vector<int, N> Record::*member) {
    const pivlet::strides steps{sizeof(Record) / sizeof(int), 1};
    return pivlet::device_vectors((records->*member).data(), index + 1, n, steps)[index];
  }
};

/// Without a barrier, and with the last threads first, so that the next call has to synchronise.
template <class Value>
__device__ void copy_together(Value& to, const Value& from, unsigned rank, unsigned threads) {
  for (unsigned word = threads - 1 - rank; word < sizeof(Value) / sizeof(int); word += threads) {
    memcpy(reinterpret_cast<int*>(&to) + word, reinterpret_cast<const int*>(&from) + word,
           sizeof(int));
  }
}

/// Out of line, so that all the kernels with one type of team share it.
template <class Operands, class Team, class Record>
__device__ __noinline__ void run_every_operation(const Team& team, Record* records, int index,
                                                 int n, bool is_in_place, unsigned rank,
                                                 unsigned threads, unsigned* statuses) {
  Record& own = records[index];
  const auto at = [&](auto member) -> decltype(auto) {
    return Operands::get(records, index, n, member);
  };
  const auto input = [&](auto member, auto output) -> decltype(auto) {
    if (is_in_place) copy_together(own.*output, own.*member, rank, threads);
    return at(is_in_place ? output : member);
  };
  const auto note = [&](call::index which, pivlet::status status) {
    atomicOr(&statuses[which], 1U << static_cast<unsigned>(status));
  };
  using r = Record;
  note(call::solve, pivlet::solve(team, at(&r::a), input(&r::b, &r::x), at(&r::x)));
  note(call::inverse, pivlet::inverse(team, input(&r::a, &r::inverse), at(&r::inverse)));
  note(call::lu_factor, pivlet::lu_factor(team, input(&r::a, &r::lu), at(&r::lu), at(&r::pivots)));
  note(call::lu_solve,
       pivlet::lu_solve(team, at(&r::lu), at(&r::pivots), input(&r::b, &r::adjoint_x),
                        at(&r::adjoint_x), pivlet::transposition::conjugate_transposed));
  note(call::triangular, pivlet::solve_triangular(team, at(&r::lower), input(&r::b, &r::lower_x),
                                                  at(&r::lower_x), pivlet::triangle::lower));
  note(call::determinant, pivlet::determinant(team, at(&r::a), own.determinant));
  note(call::slogdet, pivlet::slogdet(team, at(&r::a), own.sign, own.log_magnitude));
}

/// A `TileSize` of 0 makes the whole block one team.
template <class T, int N, unsigned TileSize>
struct team_plan {
  static constexpr unsigned teams = TileSize == 0 ? 1 : 3;
  using storage = pivlet::team_storage<T, N>;
  static constexpr bool fits_static_shared = teams * sizeof(storage) <= 48 * 1024;
};

template <class Operands, unsigned TileSize, class T, int N>
__global__ void team_kernel(record<T, N>* records, unsigned count, int n, arrangement how,
                            pivlet::team_storage<T, N>* storages, unsigned* statuses) {
  using plan = team_plan<T, N, TileSize>;
  extern __shared__ uint4 dynamic_shared[];
  const auto group = [] {
    if constexpr (TileSize == 0) {
      return groups::this_thread_block();
    } else {
      return groups::tiled_partition<TileSize>(groups::this_thread_block());
    }
  }();
  const unsigned slot = groups::this_thread_block().thread_rank() / group.size();
  const unsigned index = blockIdx.x * plan::teams + slot;
  if (index >= count) return;

  auto* storage = storages + index;
  auto* const in_shared = reinterpret_cast<typename plan::storage*>(dynamic_shared);
  if (how.storage == place::dynamic_shared) storage = in_shared + slot;
  if constexpr (plan::fits_static_shared) {
    __shared__ typename plan::storage declared[plan::teams];
    if (how.storage == place::static_shared) storage = declared + slot;
  }
  auto* const staged = reinterpret_cast<record<T, N>*>(
      in_shared + (how.storage == place::dynamic_shared ? plan::teams : 0));

  const pivlet::team deduced{group, *storage};
  const std::conditional_t<Operands::knows_size, decltype(deduced), pivlet::team<T, N>>& team =
      deduced;
  const unsigned rank = group.thread_rank();
  const bool stages = how.has_shared_operands;
  if (stages) copy_together(staged[slot], records[index], rank, group.size());
  if (stages && how.is_in_place) group.sync();  // The next copy reads this one.
  run_every_operation<Operands>(team, stages ? staged : records,
                                static_cast<int>(stages ? slot : index), n, how.is_in_place, rank,
                                group.size(), statuses + index * call::count);
  if (stages) copy_together(records[index], staged[slot], rank, group.size());
}

template <class Operands, unsigned TileSize, class T, int N>
std::vector<record<T, N>> run_teams(const std::vector<record<T, N>>& given, arrangement how = {},
                                    int n = N, dim3 block = 3 * TileSize) {
  using plan = team_plan<T, N, TileSize>;
  const auto count = static_cast<unsigned>(given.size());
  const buffer<record<T, N>> records(given);
  const buffer<typename plan::storage> storages(count);
  const buffer<unsigned> statuses(std::vector<unsigned>(count * call::count));
  const std::size_t shared_bytes =
      plan::teams * ((how.storage == place::dynamic_shared ? sizeof(typename plan::storage) : 0) +
                     (how.has_shared_operands ? sizeof(record<T, N>) : 0));
  const auto kernel = team_kernel<Operands, TileSize, T, N>;
  require_success(cudaFuncSetAttribute(kernel, cudaFuncAttributeMaxDynamicSharedMemorySize,
                                       static_cast<int>(shared_bytes)));
  kernel<<<(count + plan::teams - 1) / plan::teams, block, shared_bytes>>>(
      records.data(), count, n, how, storages.data(), statuses.data());
  require_success(cudaGetLastError());

  std::vector<record<T, N>> found = records.read();
  const std::vector<unsigned> seen = statuses.read();
  for (unsigned i = 0; i < seen.size(); ++i) {
    found[i / call::count].statuses[i % call::count] = seen[i];
  }
  return found;
}

}  // namespace pivlet_test
