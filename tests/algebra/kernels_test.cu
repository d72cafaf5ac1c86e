// The algebra of matrix and vector, and their loads and stores, inside kernels.
#include <cuComplex.h>
#include <cuda_fp16.h>
#include <doctest/doctest.h>

#include <numeric>

#include "harness/this_backend.hpp"

namespace pivlet_test {
namespace {

using pivlet::matrix;
using pivlet::vector;

template <class From, class To>
__global__ void copy_items(From from, To to) {
  pivlet::store(to[threadIdx.x], pivlet::load(from[threadIdx.x]));
}

template <class T, int Rows, int Columns>
void check_copies() {
  constexpr int size = Rows * Columns;
  std::vector<T> given(3 * size + 4);
  std::iota(given.begin(), given.end(), T{1});
  const buffer<T> source(given);
  const pivlet::strides by_rows{size, Columns, 1};
  const pivlet::strides by_columns{size, 1, Rows};
  for (const int offset : {0, 1, 2}) {
    for (const auto& from : {by_rows, by_columns, pivlet::strides{1, 3 * Columns, 3}}) {
      for (const auto& to : {by_rows, by_columns}) {
        const buffer<T> target(std::vector<T>(given.size()));
        copy_items<<<1, 3>>>(
            pivlet::device_matrices<Rows, Columns>(source.data() + offset, 3, from),
            pivlet::device_matrices<Rows, Columns>(target.data() + offset, 3, to));
        std::vector<T> expected(given.size());
        const auto in = pivlet::host_matrices<Rows, Columns>(given.data() + offset, 3, from);
        const auto out = pivlet::host_matrices<Rows, Columns>(expected.data() + offset, 3, to);
        for (int k = 0; k < 3 * size; ++k)
          out(k / size, k % Rows, k % size / Rows) = in(k / size, k % Rows, k % size / Rows);
        CHECK(target.read() == expected);
      }
    }
  }
}

TEST_CASE("a kernel loads and stores items at any alignment, in any layout") {
  check_copies<float, 3, 4>();
  check_copies<float, 2, 3>();
  check_copies<float, 3, 3>();
  check_copies<double, 2, 3>();
}

template <class T>
struct operands {
  matrix<T, 2, 3> a;
  vector<T, 3> v;
  matrix<T, 2, 2> result;
  float length;
};

template <class T>
PIVLET_HOST_DEVICE void combine(operands<T>& own) {
  own.result = own.a * conjugate(own.a).transposed() - 2 * pivlet::identity<T, 2>();
  own.result += outer(own.a * own.v, own.a * cross(own.v, own.a.row(0) + own.a.row(1))) / 2.0F;
  own.length = norm(own.v);
}

template <class T>
__global__ void combine_in_kernel(operands<T>* own) {
  combine(*own);
}

template <class T>
operands<T> combined(const operands<T>& given) {
  const buffer<operands<T>> memory(std::vector{given});
  combine_in_kernel<<<1, 1>>>(memory.data());
  return memory.read()[0];
}

TEST_CASE("a kernel's algebra is the host's, in CUDA's own element types too") {
  operands<float> real{{1, 2, 0, -1, 1, 3}, {2, -1, 2}, {}, 0};
  const operands<float> found = combined(real);
  combine(real);
  CHECK(found.result == real.result);
  CHECK(found.result != matrix<float, 2, 2>{});
  CHECK(found.length == 3);

  operands<__half> narrow{};
  operands<cuComplex> complex{};
  for (int k = 0; k < 6; ++k) {
    narrow.a.elements[k] = __float2half(real.a.elements[k]);
    narrow.v[k % 3] = __float2half(real.v[k % 3]);
    complex.a.elements[k] = {0, real.a.elements[k]};
    complex.v[k % 3] = {0, real.v[k % 3]};
  }
  const operands<__half> in_half = combined(narrow);
  for (int k = 0; k < 4; ++k)
    CHECK(__half2float(in_half.result.elements[k]) == real.result.elements[k]);
  const operands<cuComplex> in_complex = combined(complex);
  combine(complex);
  CHECK(in_complex.result == complex.result);
  CHECK(in_complex.length == 3);
}

}  // namespace
}  // namespace pivlet_test
