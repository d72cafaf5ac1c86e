#include "summary/common_cases.hpp"

namespace pivlet_test {
namespace {

TEST_CASE("counts and indices go beyond 2^31") {
  check_long_batch(buffer<status>(long_count));  // Fresh pages hold zeros, which are `ok`.
}

TEST_CASE("any number of threads is taken, but not a negative one") {
  const std::vector<status> statuses = random_statuses(100, 0.5);
  const auto view = pivlet::host_array(statuses.data(), 100);
  numbers counts(8);
  const auto count_on = [&](int threads) {
    return pivlet::count_statuses(pivlet::cpu{threads}, view, pivlet::host_array(counts.data(), 8));
  };
  CHECK(count_on(-1).argument() == std::string("threads"));
  CHECK(counts == numbers(8));
  CHECK_FALSE(count_on(0).failed());
  CHECK(counts == expected_counts(statuses));
}

TEST_CASE("a listing on the CPU needs no workspace") {
  const status statuses[] = {status::ok, status::singular};
  std::int64_t index = 0;
  std::int64_t total = 0;
  CHECK(listing_bytes(pivlet::host_array(statuses, 2)) == 0);
  pivlet::list_failures(pivlet::cpu{}, pivlet::host_array(statuses, 2),
                        pivlet::host_array(&index, 1), pivlet::host_array(&total, 1))
      .throw_if_failed();
  CHECK(index == 1);
  CHECK(total == 1);
}

}  // namespace
}  // namespace pivlet_test
