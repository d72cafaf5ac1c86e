// Compiled once for each element type, which the PIVLET_TEST_ macros name.
#include <cooperative_groups.h>

#ifdef PIVLET_TEST_NARROW
#include <cuda_bf16.h>
#include <cuda_fp16.h>
#endif

#include <complex>

#include "backends/views.hpp"
#include "cholesky/backends/batch.hpp"
#include "cholesky/backends/by_value.hpp"
#include "pivlet/team.hpp"
#include "support/cuda_check.hpp"

namespace pivlet_test::cholesky {
namespace {

using element = PIVLET_TEST_ELEMENT;
constexpr const element_type* type = &family::PIVLET_TEST_TYPE;

struct gpu_side : device_views {
  using where = pivlet::gpu;
  using workspace = pivlet::device_workspace;
  static void wait() { require_success(cudaDeviceSynchronize()); }
};

#ifdef PIVLET_TEST_VALUE_ORDER

namespace groups = cooperative_groups;
constexpr int value_order = PIVLET_TEST_VALUE_ORDER;
constexpr int team_order = 20;

template <operation Op, variant Options, bool IsPacked>
__global__ void value_kernel(const call c) {
  value_call<element, value_order, 1>::run_item<Op, Options, IsPacked>(c, threadIdx.x);
}

struct value_runner {
  using element = cholesky::element;

  template <operation Op, variant Options, bool IsPacked>
  static void run(const call& c) {
    value_kernel<Op, Options, IsPacked><<<1, static_cast<unsigned>(c.a.count)>>>(c);
    gpu_side::wait();
  }
};

template <operation Op, class... Arguments>
__device__ pivlet::status call_in_team(Arguments&&... arguments) {
  PIVLET_TEST_CALL_OPERATION(Op, arguments...)
}

template <class View>
__device__ decltype(auto) own_item(const View& view) {
  if constexpr (View::rank() == 1) {
    return view(blockIdx.x);
  } else {
    return view[blockIdx.x];
  }
}

/// A block of 8 threads works as a tile, and any other as a block.
template <operation Op, variant Options, class... Views>
__global__ void team_kernel(const call c, const Views... views) {
  using team = pivlet::team<element, team_order>;
  // NOLINTNEXTLINE(bugprone-dynamic-static-initializers): shared memory is never initialised.
  __shared__ pivlet::team_storage<element, team_order> storage;
  const auto block = groups::this_thread_block();
  const team members =
      blockDim.x == 8 ? team{groups::tiled_partition<8>(block), storage} : team{block, storage};
  pivlet::status status{};
  if constexpr (Options == variant::damped) {
    status = call_in_team<Op>(
        members, own_item(views)..., triangle_of(c),
        pivlet::relative_damping{element_of<real_of<element>>(c.relative, blockIdx.x)},
        pivlet::absolute_damping{element_of<real_of<element>>(c.absolute, blockIdx.x)});
  } else {
    status = call_in_team<Op>(members, own_item(views)..., triangle_of(c));
  }
  if (threadIdx.x == blockDim.x - 1) element_of<pivlet::status>(c.statuses, blockIdx.x) = status;
}

struct team_runner {
  using element = cholesky::element;

  template <operation Op, variant Options, bool IsPacked>
  static void run(const call& c) {
    views_of<gpu_side, element>::with_operands<Op, IsPacked>(c, [&](const auto&... views) {
      team_kernel<Op, Options>
          <<<static_cast<unsigned>(c.a.count), c.order % 2 == 0 ? 8 : 40>>>(c, views...);
    });
    gpu_side::wait();
  }
};

#endif

bool link() {
  link_backend<batch_runner<gpu_side, element>, every_operation, PIVLET_TEST_VARIANTS>(
      {"gpu", type, &device_memory, 0, pivlet::largest_order});
#ifdef PIVLET_TEST_STATIC_ORDER
  constexpr int n = PIVLET_TEST_STATIC_ORDER;
  link_backend<batch_runner<gpu_side, element, n>, every_operation,
               set_of(variant::plain, variant::damped)>(
      {"gpu, static order", type, &device_memory, n, n});
#endif
#ifdef PIVLET_TEST_VALUE_ORDER
  link_backend<value_runner, every_operation, set_of(variant::plain)>(
      {"by value in a kernel", type, &device_memory, value_order, value_order, 1});
  link_backend<team_runner, every_operation & ~set_of(operation::gradient),
               set_of(variant::plain, variant::damped)>(
      {"team", type, &device_memory, 0, team_order});
#endif
  return true;
}

[[maybe_unused]] const bool is_linked = link();

}  // namespace
}  // namespace pivlet_test::cholesky
