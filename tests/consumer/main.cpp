#include <pivlet/pivlet.hpp>

int main() {
  pivlet::matrix<float, 2, 2> m{2, 0, 0, 4};
  const auto in_place = pivlet::host_matrices(&m, 1);
  pivlet::inverse(pivlet::cpu{2}, in_place, in_place, pivlet::ignore_status).throw_if_failed();
  return m(1, 1) == 0.25F ? 0 : 1;
}
