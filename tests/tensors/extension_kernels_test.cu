// The PyTorch extension's CUDA kernels, called as its operators call them. Each call is captured on
// a stream, so that a wait, an allocation or a launch on another stream would fail.
#include <doctest/doctest.h>

#include <cmath>
#include <cstddef>
#include <limits>
#include <pivlet/view.hpp>
#include <random>
#include <simulator/probe.hpp>

#include "harness/cuda_check.hpp"
#include "kernels.hpp"

#if defined(PIVLET_TEST_EVERYTHING)
#define PRECISIONS float, double
#else
#define PRECISIONS float
#endif

namespace {

using pivlet::status;
using pivlet_test::require_success;

/// Stands in for PyTorch: a stream, and an allocator that needs no CUDA call.
template <class T>
class framework {
 public:
  framework() {
    require_success(cudaStreamCreate(&stream_));
    require_success(cudaMallocManaged(&pool_, pool_bytes));
  }
  framework(const framework&) = delete;
  framework& operator=(const framework&) = delete;
  ~framework() {
    cudaFree(pool_);
    cudaStreamDestroy(stream_);
  }

  auto matrices(int count, int rows, int columns) {
    return pivlet::device_matrices(random_values(count * rows * columns), count, rows, columns);
  }
  template <int Size>
  auto vectors(int count) {
    return pivlet::device_vectors<Size>(random_values(count * Size), count);
  }
  auto statuses(int count) { return pivlet::device_array(take<status>(count), count); }

  template <class Call>
  void run(Call call, std::size_t expected_launches = 1) {
    const pivlet_torch::kernels<pivlet::gpu, T> kernels{
        {stream_}, [this](std::size_t bytes) {
          ++workspaces;
          return take<char>(static_cast<int>(bytes));
        }};
    cudaGraph_t graph = nullptr;
    require_success(cudaStreamBeginCapture(stream_, cudaStreamCaptureModeGlobal));
    const pivlet::error error = call(kernels);
    require_success(cudaStreamEndCapture(stream_, &graph));
    error.throw_if_failed();

    std::size_t launches = 0;
    require_success(cudaGraphGetNodes(graph, nullptr, &launches));
    CHECK(launches == expected_launches);
    cudaGraphExec_t runnable = nullptr;
    require_success(cudaGraphInstantiateWithFlags(&runnable, graph, 0));
    require_success(cudaGraphLaunch(runnable, stream_));
    require_success(cudaStreamSynchronize(stream_));
    require_success(cudaGraphExecDestroy(runnable));
    require_success(cudaGraphDestroy(graph));
  }

  int workspaces = 0;

 private:
  static constexpr std::size_t pool_bytes = std::size_t{1} << 23;

  template <class Element>
  Element* take(int count) {
    char* start = pool_ + used_;
    used_ += (sizeof(Element) * static_cast<std::size_t>(count) + 255) / 256 * 256;
    REQUIRE(used_ <= pool_bytes);
    return reinterpret_cast<Element*>(start);
  }

  T* random_values(int count) {
    T* values = take<T>(count);
    for (int i = 0; i < count; ++i) values[i] = std::uniform_real_distribution<T>(-1, 1)(random_);
    return values;
  }

  cudaStream_t stream_ = nullptr;
  char* pool_ = nullptr;
  std::size_t used_ = 0;
  std::mt19937 random_{1};
};

/// The largest entry of L R - `expected`, for the first matrix of each view.
template <class Left, class Right, class Expected>
double residual(Left left, Right right, Expected expected) {
  double worst = 0;
  for (int i = 0; i < left.extent(1); ++i) {
    for (int j = 0; j < right.extent(2); ++j) {
      double sum = -expected(i, j);
      for (int k = 0; k < left.extent(2); ++k) sum += double{left(0, i, k)} * right(0, k, j);
      if (!(std::abs(sum) <= worst)) worst = std::isnan(sum) ? HUGE_VAL : std::abs(sum);
    }
  }
  return worst;
}

template <class View>
bool is_zero(View view, int index) {
  bool all = true;
  for (int i = 0; i < view.extent(1); ++i) {
    for (int j = 0; j < view.extent(2); ++j) all = all && view(index, i, j) == 0;
  }
  return all;
}

/// Of a regular matrix and one with a NaN. Returns how many of the calls took a workspace.
template <class T>
int check_order(int n, int sides) {
  CAPTURE(n);
  const double tolerance = 20.0 * n * std::numeric_limits<T>::epsilon();
  framework<T> torch;
  const auto a = torch.matrices(2, n, n).transposed();
  for (int i = 0; i < n; ++i) a(0, i, n - 1 - i) += static_cast<T>(n);
  a(1, 0, 0) = std::numeric_limits<T>::quiet_NaN();
  const auto run = [&](auto call, std::size_t launches = 1) {
    const auto statuses = torch.statuses(2);
    torch.run([&](const auto& kernels) { return call(kernels, statuses); }, launches);
    CHECK(statuses(0) == status::ok);
    CHECK(statuses(1) == status::non_finite);
  };
  const auto entries_of = [](auto view) { return [=](int i, int j) { return view(0, i, j); }; };

  const auto inverses = torch.matrices(2, n, n);
  run([&](const auto& on, auto statuses) { return on.inverse(a, inverses, statuses); });
  CHECK(residual(a, inverses, [](int i, int j) { return i == j ? 1 : 0; }) < tolerance);

  // With G = -A^T, the gradient -A^-T G A^-T is A^-T.
  const auto g = torch.matrices(2, n, n);
  for (int i = 0; i < n * n; ++i) g(0, i / n, i % n) = -a(0, i % n, i / n);
  const auto a_gradient = torch.matrices(2, n, n);
  run([&](const auto& on, auto statuses) { return on.inverse_vjp(a, g, a_gradient, statuses); });
  CHECK(residual(a.transposed(), a_gradient, [](int i, int j) { return i == j; }) < tolerance);
  CHECK(is_zero(a_gradient, 1));

  const auto b = torch.matrices(1, n, sides).broadcast(2);
  const auto x = torch.matrices(2, n, sides);
  // A second launch takes the doubtful ones.
  const bool is_by_blocks = n > 32 && n <= (sizeof(T) == 4 ? 128 : 64);
  run([&](const auto& on, auto statuses) { return on.solve(a, b, x, statuses); },
      is_by_blocks ? 2 : 1);
  CHECK(residual(a, x, entries_of(b)) < tolerance);

  const auto x_gradient = torch.matrices(2, n, sides);
  const auto b_gradient = torch.matrices(2, n, sides);
  run([&](const auto& on, auto statuses) {
    return on.solve_vjp(a, b, x_gradient, a_gradient, b_gradient, statuses);
  });
  CHECK(residual(a.transposed(), b_gradient, entries_of(x_gradient)) < tolerance);
  CHECK(residual(b_gradient, x.transposed(), [&](int i, int j) { return -a_gradient(0, i, j); }) <
        tolerance / (n * n));
  CHECK((is_zero(a_gradient, 1) && is_zero(b_gradient, 1)));
  return torch.workspaces;
}

TEST_CASE_TEMPLATE("each solver and its gradient only launches, and is right", T, PRECISIONS) {
  for (const int n : {3, 4, 9, 33}) CHECK(check_order<T>(n, 1) == 0);
  CHECK(check_order<T>(4, 3) == 0);
}

TEST_CASE_TEMPLATE("a large order takes its workspace from the caller's allocator", T, PRECISIONS) {
  simulator::set_device_size(48 * 1024, 2);
  const int workspaces = check_order<T>(72, 2);
  simulator::set_device_size(0, 0);
  if (simulator::is_active()) CHECK(workspaces == 4);
}

TEST_CASE_TEMPLATE("a singular matrix has a gradient wherever it has a result", T, PRECISIONS) {
  constexpr int count = 32;
  framework<T> torch;
  const auto a = torch.matrices(count, 3, 3);
  for (int k = 0; k < count; ++k) {
    for (int j = 0; j < 6; ++j) a(k, j / 3, j % 3) = std::round(20 * a(k, j / 3, j % 3));
    for (int j = 0; j < 3; ++j) a(k, 2, j) = 3 * a(k, 0, j) - 7 * a(k, 1, j);
  }
  const auto b = torch.matrices(count, 3, 1);
  const auto like_a = torch.matrices(count, 3, 3);
  const auto like_b = torch.matrices(count, 3, 1);
  const auto forward = torch.statuses(count);
  const auto backward = torch.statuses(count);
  const auto compare_statuses = [&] {
    int with_result = 0;
    for (int k = 0; k < count; ++k) {
      if (forward(k) != status::ill_conditioned) continue;
      ++with_result;
      CHECK(backward(k) == status::ill_conditioned);
    }
    CHECK(with_result > 0);
  };
  torch.run([&](const auto& on) { return on.inverse(a, like_a, forward); });
  torch.run([&](const auto& on) { return on.inverse_vjp(a, a, like_a, backward); });
  compare_statuses();
  torch.run([&](const auto& on) { return on.solve(a, b, like_b, forward); });
  torch.run([&](const auto& on) { return on.solve_vjp(a, b, b, like_a, like_b, backward); });
  compare_statuses();
}

TEST_CASE_TEMPLATE("a normal gives a wxyz quaternion, and its gradient", T, PRECISIONS) {
  framework<T> torch;
  const auto normals = torch.template vectors<3>(2);
  for (int i = 0; i < 6; ++i) normals(i / 3, i % 3) = i == 2 ? 2 : 0;
  const auto q = torch.template vectors<4>(2);
  const auto statuses = torch.statuses(2);
  torch.run([&](const auto& on) { return on.normal_to_quaternion(normals, q, statuses); });
  CHECK(q(0, 0) == doctest::Approx(1));
  CHECK(statuses(0) == status::ok);
  CHECK(statuses(1) == status::singular);

  // Near (0, 0, 2), the quaternion is (1, -y / 4, x / 4, 0).
  const auto g = torch.template vectors<4>(2);
  const auto gradients = torch.template vectors<3>(2);
  torch.run(
      [&](const auto& on) { return on.normal_to_quaternion_vjp(normals, g, gradients, statuses); });
  CHECK(gradients(0, 0) == doctest::Approx(g(0, 2) / 4));
  CHECK(gradients(0, 1) == doctest::Approx(-g(0, 1) / 4));
  CHECK(gradients(1, 0) == 0);
}

}  // namespace
