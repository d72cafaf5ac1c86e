// Solves three small systems on the CPU. The second has no solution, and says so.
#include <cstdio>
#include <pivlet/pivlet.hpp>

int main() {
  constexpr int count = 3;
  const double a[count][2][2] = {
      {{2, 1}, {1, 3}},
      {{1, 2}, {2, 4}},
      {{0, 1e-20}, {1e20, 0}},  // Badly scaled, but no harder for it.
  };
  const double b[count][2] = {{4, 7}, {1, 1}, {5e-20, 3e20}};
  double x[count][2];
  pivlet::status statuses[count];

  // A view holds a pointer and a shape, and copies nothing.
  const pivlet::error error =
      pivlet::solve(pivlet::cpu{}, pivlet::host_matrices<2, 2>(&a[0][0][0], count),
                    pivlet::host_vectors<2>(&b[0][0], count),
                    pivlet::host_vectors<2>(&x[0][0], count), pivlet::host_array(statuses, count));

  // The error is about the call, such as a null pointer. Each system has its own status.
  error.throw_if_failed();
  for (int i = 0; i < count; ++i) {
    std::printf("%-8s x = (%g, %g)\n", pivlet::to_string(statuses[i]), x[i][0], x[i][1]);
  }
}
