// examples/first_gpu.cu, on the CPU.
#include <cstdio>
#include <pivlet/pivlet.hpp>
#include <vector>

static_assert(PIVLET_VERSION >= 100);

int main() {
  constexpr int count = 20000;  // Enough for two threads.
  std::vector<pivlet::matrix<float, 4, 4>> poses(count, pivlet::identity<float, 4>());
  std::vector<pivlet::status> statuses(count);
  float x = 0;
  for (auto& pose : poses) pose(0, 3) = x++;
  poses[7](2, 2) = 0;

  const auto batch = pivlet::host_matrices(poses.data(), count);
  pivlet::inverse(pivlet::cpu{2}, batch, batch, pivlet::host_array(statuses.data(), count))
      .throw_if_failed();
  for (const unsigned i : {6U, 7U, 8U}) {
    std::printf("pose %u: %-8s x = %g\n", i, pivlet::to_string(statuses[i]), poses[i](0, 3));
  }
}
