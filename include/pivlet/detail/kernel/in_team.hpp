// Runs any operation on one matrix, by threads of the caller's own kernel.
#pragma once

#if defined(__CUDACC__)

#include "pivlet/detail/base/config.hpp"
#include "pivlet/detail/call/by_value.hpp"
#include "pivlet/detail/call/static_checks.hpp"
#include "pivlet/detail/context/run_item.hpp"
#include "pivlet/detail/gpu/team.hpp"
#include "pivlet/detail/kernel/team_routes.hpp"

PIVLET_NAMESPACE_BEGIN(detail)

struct sized_operand {
  item_operand place;
  std::int64_t rows;
  std::int64_t columns;
};

template <class Value>
__device__ PIVLET_INLINE sized_operand with_extents(const Value& value) {
  return {operand_of(value), static_rows<Value>, static_columns<Value>};
}
template <class T, class Space, int... Extents>
__device__ PIVLET_INLINE sized_operand with_extents(const item_view<T, Space, Extents...>& one) {
  const item_place<T> view = view_access::place(one);
  return {{const_cast<std::remove_const_t<T>*>(view.data), view.row_stride, view.column_stride},
          view.rows,
          view.columns};
}

/// Sets the item's operands and extents. Returns whether those agree, and are at most `capacity`.
template <class Routine, class... Operands>
__device__ PIVLET_INLINE bool take_operands(item_for<Routine>& work, int capacity,
                                            const Operands&... operands) {
  const sized_operand given[] = {with_extents(operands)...};
  extents found{dynamic_extent, dynamic_extent, dynamic_extent};
  const auto agrees = [&](int extent, std::int64_t value) {
    if (extent > 0) return true;  // A number, checked at compile time.
    if (extent == dim::shorter) return value == found.value_of(extent);  // After m and n.
    if (extent == dim::k
            ? value < 1 || value > most_rhs
            : value < (Routine::operation::is_decomposition ? 1 : 0) || value > capacity)
      return false;
    if (found[extent] == dynamic_extent) found[extent] = static_cast<int>(value);
    return found[extent] == value;
  };
  bool agree = true;
#pragma unroll
  for (int i = 0; i < int{sizeof...(Operands)}; ++i) {
    const role declared = Routine::operands::at(i);
    if (declared.kind == form::symmetric && work.options.has(option::packed)) {
      agree = agree && agrees(dim::n, order_of_packed(given[i].rows));
    } else {
      agree = agree && agrees(declared.rows, given[i].rows) &&
              agrees(declared.columns, given[i].columns);
    }
    work.operands[i] = given[i].place;
  }
  if (!Routine::operands::template has<dim::n>) found.n = 1;
  work.shape = {most(found.m, 0), found.n,
                found.k != dynamic_extent             ? found.k
                : Routine::operation::solves_identity ? found.n
                                                      : 1};
  return agree;
}

/// Whether the team would write to local memory. Each thread has its own copy of that, and would
/// end with only its share of the result.
template <class Routine>
__device__ PIVLET_INLINE bool writes_private_memory(const item_for<Routine>& work,
                                                    const void* scratch) {
  const auto is_private = [](const void* pointer) {
    return pointer != nullptr && __isLocal(pointer) != 0;
  };
  bool found = is_private(scratch) || is_private(work.condition) || is_private(work.backward_error);
#pragma unroll
  for (int i = Routine::operands::input_count; i < Routine::operands::count; ++i)
    found = found || is_private(work.operands[i].data);
  return found;
}

/// Stands for the size of a block, which is known only at run time.
inline constexpr int whole_block = 1024;

/// What a team's type says. Its memory has `Bytes`, for elements `T` up to `Order`. If that
/// `IsSized` for some calls, it has no room to fall back on the general route.
template <class T, int Order, int Threads, std::size_t Bytes, bool IsSized>
struct team_facts {
  using stored = stored_as<T>;
  static constexpr int order = Order;
  static constexpr int threads = Threads;
  static constexpr std::size_t bytes = Bytes;
  static constexpr bool is_sized = IsSized;
};

template <class Route, class Item>
__device__ PIVLET_OUT_OF_LINE status run_out_of_line(void* memory, const Item& work) {
  return Route::run(memory, work);
}

/// Starts and ends with a `sync`. Static extents make it worth inlining.
template <class Route, class Facts, bool HasStaticSize, class Item>
__device__ PIVLET_INLINE status run_on_first_lanes(device::team members, void* memory,
                                                   const Item& work) {
  constexpr bool takes_all = Facts::threads == Route::lanes;
  members.sync();
  status verdict = status::ok;
  if (takes_all || members.rank() < Route::lanes) {
    if constexpr (HasStaticSize) {
      verdict = Route::run(memory, work);
    } else {
      verdict = run_out_of_line<Route>(memory, Item(work));
    }
  }
  members.sync();
  if (takes_all) return verdict;
  auto* const posted = static_cast<status*>(memory);
  if (members.is_leader()) *posted = verdict;
  members.sync();
  verdict = *posted;
  members.sync();
  return verdict;
}

/// The arguments are the operands, and any options.
template <class Operation, class Facts, std::size_t... Position, class... Arguments>
__device__ PIVLET_INLINE status call_in_team([[maybe_unused]] device::team members,
                                             [[maybe_unused]] void* memory,
                                             std::index_sequence<Position...> /*operands*/,
                                             [[maybe_unused]] Arguments&... arguments) {
  using checked = checked_call<Operation, caller::team, Arguments...>;
  using call = typename checked::call;
  constexpr mistake found = checked::found != mistake::none ? checked::found
                            : !std::is_same_v<typename call::stored, typename Facts::stored>
                                ? mistake::storage_type
                            : call::sizes.smallest > Facts::order ? mistake::storage_too_small
                                                                  : mistake::none;
  if constexpr (accept<found>::value) {
    using chosen = typename call::team_routine;
    using routes = device::route_choice<call, Facts::threads, Facts::order>;
    // Plain storage is sized for the general route.
    using route = std::conditional_t<Facts::is_sized || routes::type::bytes <= Facts::bytes,
                                     typename routes::type, typename routes::general>;
    item_for<chosen> work = blank_item<call>(arguments...);
    // A decomposition's storage may be too small for a square of its order.
    constexpr bool goes_by_extents = Operation::is_decomposition;
    constexpr std::size_t least_bytes =
        goes_by_extents
            ? device::general_bytes<chosen>({most(call::m, 0), most(call::n, 1), most(call::k, 1)})
            : route::bytes;
    constexpr mistake shortage = least_bytes <= Facts::bytes ? mistake::none : mistake::storage_use;
    if (accept<shortage>::value &&
        take_operands<chosen>(work, Facts::order, argument_at<Position>(arguments...)...) &&
        work.options.bad_option() == nullptr &&
        (!goes_by_extents || device::general_bytes<chosen>(work.shape) <= Facts::bytes) &&
        (members.size() == 1 || !writes_private_memory<chosen>(work, memory))) {
      if constexpr (route::lanes != 0) {
        if (__isShared(memory) != 0 && members.size() >= route::lanes)
          return run_on_first_lanes<route, Facts, call::has_static_size>(members, memory, work);
      }
      if constexpr (route::lanes == 0 || !Facts::is_sized)
        return routes::general::run(members, memory, work);
    }
    members.sync();
  }
  return status::invalid_argument;
}

PIVLET_NAMESPACE_END

#endif
