// cuComplex and cuDoubleComplex as element types. A call erases them to the library's own complex
// types, so a call's kernels are those that the other complex types test.
#include <doctest/doctest.h>

#include <complex>
#include <glm/vec2.hpp>
#include <type_traits>

#include "pivlet/interop/tensor.hpp"
#include "pivlet/triangular.hpp"

// After pivlet's headers, which must still know its types.
#include <cuComplex.h>

namespace {

using pivlet::detail::element_kind;
using pivlet::detail::kind_of;

struct alignas(8) point {
  float x, y;
};
struct pixel : float2 {};

static_assert(kind_of<const cuComplex> == element_kind::complex64);
static_assert(kind_of<cuDoubleComplex> == element_kind::complex128);
static_assert(pivlet::detail::tensors::format_of<cuComplex>() ==
              pivlet::detail::tensors::format_of<std::complex<float>>());
static_assert(std::is_same_v<decltype(pivlet::signed_log<cuDoubleComplex>::log_magnitude), double>);

template <class... T>
constexpr bool are_refused = ((kind_of<T> == element_kind::unsupported) && ...);
static_assert(are_refused<float1, float3, float4, double3, int2, point, pixel, glm::vec2>);

TEST_CASE("views of cuComplex give complex solutions, and a cuComplex fills a failed one") {
  // Two lower triangles, of which the second is singular.
  const cuComplex l[] = {{0, 2}, {}, {1, -1}, {3, 4}, {0, 2}, {}, {1, -1}, {0, 0}};
  const std::complex<float> b[] = {{2, 6}, {-1, 5}, {2, 6}, {-1, 5}};
  cuComplex x[4] = {};
  pivlet::status statuses[2] = {};
  pivlet::solve_triangular(pivlet::cpu{}, pivlet::host_matrices<2, 2>(l, 2),
                           pivlet::host_vectors<2>(b, 2), pivlet::host_vectors<2>(x, 2),
                           pivlet::host_array(statuses, 2), pivlet::triangle::lower,
                           pivlet::fill_value{make_cuComplex(7, -8)})
      .throw_if_failed();

  REQUIRE(statuses[0] == pivlet::status::ok);
  for (int row = 0; row < 2; ++row) {
    const cuComplex product = cuCaddf(cuCmulf(l[2 * row], x[0]), cuCmulf(l[2 * row + 1], x[1]));
    CHECK(cuCrealf(product) == doctest::Approx(b[row].real()));
    CHECK(cuCimagf(product) == doctest::Approx(b[row].imag()));
  }
  CHECK(statuses[1] == pivlet::status::singular);
  CHECK(cuCrealf(x[3]) == 7);
  CHECK(cuCimagf(x[3]) == -8);
}

}  // namespace
