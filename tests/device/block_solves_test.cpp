// Unchecked solves above order 32, where a block keeps one system in its registers.
#include <algorithm>
#include <cmath>
#include <limits>
#include <simulator/probe.hpp>

#include "backends/gpu.hpp"
#include "support/checks.hpp"

namespace pivlet_test {
namespace {

template <class T>
backend<T> gpu() {
  return batch_backends<T>().at(0);
}

setup unchecked(layout all = layout::row_major) {
  setup how;
  how.checked = false;
  how.views = view_types::strided;
  how.a = how.b = how.output = all;
  return how;
}

template <class T>
void check(const problem<T>& batch, const setup& how) {
  INFO(describe("gpu", batch, how));
  CHECK(first_fault(batch, run(gpu<T>(), batch, how), how) == "");
}

template <class T>
constexpr int largest_order = sizeof(T) == 4 ? 128 : 64;

TEST_CASE_TEMPLATE("a block solves every order, however its steps divide", T, float, double) {
  for (int n = 33; n <= largest_order<T>; ++n) {
    // Above 72, the orders beside a change in the number of warps, and a few between.
    if (n > 72 && (n + 1) % 32 > 2 && n % 13 != 0) continue;
    check(make_problem<T>(shape::solve(n), 1), unchecked());
  }
}

TEST_CASE_TEMPLATE("a block takes any layout, and bad neighbours do no harm", T, float, double) {
  const std::vector<kind> kinds{kind::zero_row, kind::regular, kind::nan_in_a, kind::zero_column};
  for (const int n : {37, largest_order<T> / 2 + 3}) {
    const problem<T> batch = make_problem<T>(shape::solve(n), 4, kinds);
    for (const layout all :
         {layout::padded, layout::padded_column_major, layout::interleaved, layout::reversed}) {
      check(batch, unchecked(all));
    }
    setup in_place = unchecked();
    in_place.place = storage::in_place;
    in_place.fill_failed = true;
    std::fill(std::begin(in_place.margins), std::end(in_place.margins), 0);
    check(batch, in_place);
  }
}

TEST_CASE_TEMPLATE("a block takes the smallest subnormal number as a pivot", T, float, double) {
  constexpr int n = 40;
  const T tiny = std::numeric_limits<T>::denorm_min();
  problem<T> batch = make_problem<T>(shape::solve(n), 1);
  sample<T>& system = batch.samples[0];
  std::fill(system.a.begin(), system.a.end(), T{0});
  for (int i = 0; i < n; ++i) {
    system.a[i * n + n - 1 - i] = tiny;
    system.b[i] = tiny * static_cast<T>(i);
  }
  const outcome<T> result = run(gpu<T>(), batch, unchecked()).at(0);
  CHECK(result.status == pivlet::status::ok);
  for (int i = 0; i < n; ++i) CHECK(result.values[n - 1 - i] == doctest::Approx(i));
}

TEST_CASE("an order that outgrows a card's shared memory asks for a workspace" *
          doctest::skip(!simulator::is_active())) {
  const staged_call<float> staged(gpu<float>(), make_problem<float>(shape::solve(128), 1),
                                  unchecked());
  simulator::set_device_size(64 * 1024, 0);
  const pivlet::error error = gpu<float>().run(staged.arguments);
  simulator::set_device_size(0, 0);
  CHECK(std::string(error.message()).find("workspace") != std::string::npos);
  CHECK(staged.nothing_was_written());
}

}  // namespace
}  // namespace pivlet_test
