// Calls by a tile or a block inside a user's kernel.

#include <cuda/std/complex>
#include <limits>

#include "contexts/judge.hpp"
#include "contexts/team_kernel.cuh"

namespace pivlet_test {
namespace {

using complex = cuda::std::complex<float>;
using pivlet::status;

constexpr int small = 9;
constexpr int large = 50;

// The manual says that these fit in static shared memory.
template <class T, int Order>
constexpr bool fits_48_kib = sizeof(pivlet::team_storage<T, Order>) <= std::size_t{48} * 1024;
static_assert(fits_48_kib<float, 53> && fits_48_kib<double, 47> && fits_48_kib<complex, 39> &&
              fits_48_kib<cuda::std::complex<double>, 33>);

template <class Record>
void check_same_bits(const std::vector<Record>& found, const std::vector<Record>& expected) {
  for (std::size_t i = 0; i < expected.size(); ++i) {
    CAPTURE(i);
    CHECK(have_same_bits(found[i], expected[i]));
  }
}

/// Requires every kind of team to give `expected`.
template <class T>
void check_every_team(const std::vector<record<T, small>>& given,
                      const std::vector<record<T, small>>& expected) {
  const arrangement how;
  check_same_bits(run_teams<as_objects, 1>(given, how), expected);
  check_same_bits(run_teams<as_objects, 4>(given, how), expected);
  check_same_bits(run_teams<as_objects, 32>(given, how), expected);
  for (const dim3 block : {dim3(64), dim3(45), dim3(5, 7), dim3(1)}) {
    INFO("in a block of ", block.x, " by ", block.y);
    check_same_bits(run_teams<as_objects, 0>(given, how, small, block), expected);
  }
}

TEST_CASE_TEMPLATE("every operation is right, and has the same bits by any tile or block", T, float,
                   complex) {
  const auto given = make_records<T, small>(4);
  const auto found = run_teams<as_objects, 4>(given);
  for (std::size_t i = 0; i < given.size(); ++i) check_results(given[i], found[i]);
  check_every_team(given, found);
}

TEST_CASE("storage and operands may be in shared or global memory, and outputs may be inputs") {
  static_assert(team_plan<float, small, 4>::fits_static_shared);
  const auto given = make_records<float, small>(2);
  const auto expected = run_teams<as_objects, 4>(given);
  for (const place storage : {place::static_shared, place::dynamic_shared, place::global}) {
    for (const int variant : {0, 1, 2, 3}) {
      const arrangement how{storage, variant % 2 == 1, variant >= 2};
      INFO("storage ", static_cast<int>(storage), ", shared operands ", how.has_shared_operands,
           ", in place ", how.is_in_place);
      check_same_bits(run_teams<as_objects, 1>(given, how), expected);
      check_same_bits(run_teams<as_objects, 32>(given, how), expected);
      check_same_bits(run_teams<as_objects, 0>(given, how, small, dim3(5, 7)), expected);
      check_same_bits(run_teams<as_items, 4>(given, how), expected);
    }
  }
}

TEST_CASE("every operation is right on the batch kernels' routines, wherever its memory is") {
  auto given = make_records<float, small>(5);
  for (int k = 0; k < small; ++k) given[1].a(3, k) = given[1].lower(3, k) = 0;
  for (const arrangement how :
       {arrangement{}, {place::static_shared, true, true}, {place::global}}) {
    const auto found = run_teams<as_objects_in_sized_team, 8>(given, how);
    for (const std::size_t good : {0U, 2U, 3U, 4U}) check_results(given[good], found[good]);
    for (const call::index which : {call::solve, call::inverse, call::lu_factor, call::triangular})
      CHECK(found[1].statuses[which] == only(status::singular));
  }
}

TEST_CASE("storage serves every order up to its own, through views of run-time order") {
  for (const int n : {1, 2, 33, large}) {
    CAPTURE(n);
    const auto given = make_records<float, large>(1, n);
    const auto found = run_teams<as_items, 0>(given, {place::global}, n, dim3(10, 10));
    check_results(given[0], found[0], n);
    check_same_bits(run_teams<as_items, 32>(given, {place::global}, n), found);
    // With its panel in shared memory, a block factors in registers.
    check_same_bits(run_teams<as_items, 0>(given, {place::dynamic_shared}, n, dim3(75)), found);
  }
}

TEST_CASE_TEMPLATE("a bad matrix gets its status, and costs the tiles beside it nothing", T, float,
                   complex) {
  constexpr float nan = std::numeric_limits<float>::quiet_NaN();
  auto given = make_records<T, small>(6);
  const auto before = run_teams<as_objects, 4>(given);
  given[0].a(4, 7) = given[0].lower(7, 4) = nan;
  for (int k = 0; k < small; ++k) {
    given[2].a(3, k) = given[2].lower(3, k) = 0;
    given[3].a(8, k) = given[3].a(1, k) + given[3].a(5, k);  // Regular only through rounding.
  }

  const auto found = run_teams<as_objects, 4>(given);
  for (const std::size_t good : {1U, 4U, 5U}) CHECK(have_same_bits(found[good], before[good]));
  for (const call::index which : {call::solve, call::inverse, call::lu_factor, call::triangular}) {
    CAPTURE(which);
    CHECK(found[0].statuses[which] == only(status::non_finite));
    CHECK(found[2].statuses[which] == only(status::singular));
  }
  for (const std::size_t bad : {0U, 2U, 3U}) {
    for (const call::index which : {call::solve, call::inverse, call::determinant, call::slogdet}) {
      INFO("matrix ", bad, ", call ", which);
      CHECK((found[bad].statuses[which] & only(status::ok)) == 0);
    }
  }
  CHECK(std::isnan(widen(found[0].x(0, 0)).real()));
  CHECK(std::isnan(widen(found[2].inverse(8, 8)).real()));
  check_every_team(given, found);
  check_same_bits(run_teams<as_objects, 0>(given, {place::global, false, true}, small, 45), found);
}

using small_record = record<float, small>;

/// Every call has one extent wrong. The last is right but for the storage, which is for `small`.
__global__ void call_with_wrong_extents(record<float, large>* r, status* statuses) {
  __shared__ pivlet::team_storage<float, small> storage;
  const pivlet::team<float, small> team{groups::this_thread_block(), storage};
  const auto item = [](auto& m, int rows, int columns) {
    return pivlet::device_matrices(m.data(), 1, rows, columns)[0];
  };
  const auto pivots = [&](int n) { return pivlet::device_vectors(r->pivots.data(), 1, n)[0]; };
  const auto a = item(r->a, 5, 5);
  const auto b = item(r->b, 5, 2);
  const status found[] = {
      pivlet::solve(team, a, item(r->b, 4, 2), item(r->x, 5, 2)),
      pivlet::solve(team, a, b, item(r->x, 5, 1)),
      pivlet::inverse(team, a, item(r->inverse, 6, 6)),
      pivlet::lu_factor(team, a, item(r->lu, 5, 5), pivots(4)),
      pivlet::lu_solve(team, a, pivots(5), b, item(r->x, 6, 2)),
      pivlet::solve_triangular(team, item(r->a, 5, 4), b, item(r->x, 5, 2),
                               pivlet::triangle::lower),
      pivlet::determinant(team, item(r->a, 4, 5), r->determinant),
      pivlet::slogdet(team, item(r->a, small + 1, small + 1), r->sign, r->log_magnitude)};
  for (unsigned i = 0; i < 8; ++i) statuses[8 * threadIdx.x + i] = found[i];
}

TEST_CASE("wrong extents give every thread invalid_argument, and nothing is written") {
  const auto given = make_records<float, large>(1);
  const buffer<record<float, large>> records(given);
  const buffer<status> statuses(8 * 40);
  call_with_wrong_extents<<<1, 40>>>(records.data(), statuses.data());
  CHECK(statuses.read() == std::vector(8 * 40, status::invalid_argument));
  check_same_bits(records.read(), given);
}

__global__ void write_to_local_variables(const small_record* record, status* statuses) {
  __shared__ pivlet::team_storage<float, small> storage;
  __shared__ float shared_volume;
  const pivlet::team<float, small> team{groups::this_thread_block(), storage};
  float own = 0;
  status* found = statuses + 3 * threadIdx.x;
  found[0] = pivlet::determinant(team, record->a, own);
  found[1] = pivlet::determinant(team, record->a, shared_volume, pivlet::report_condition{&own});
  found[2] = pivlet::determinant(team, record->a, shared_volume);
}

TEST_CASE("an output that is a thread's own variable is refused") {
  const buffer<small_record> records(make_records<float, small>(1));
  const buffer<status> statuses(6);
  write_to_local_variables<<<1, 2>>>(records.data(), statuses.data());
  constexpr status refused = status::invalid_argument;
  CHECK(statuses.read() == std::vector{refused, refused, status::ok, refused, refused, status::ok});
}

struct report {
  float condition;
  float backward_error;
  status outcome;
};

__global__ void solve_with_options(small_record* records, report* reports) {
  __shared__ pivlet::team_storage<float, small> storage[3];
  const auto tile = groups::tiled_partition<8>(groups::this_thread_block());
  const unsigned i = tile.meta_group_rank();
  const status outcome =
      pivlet::solve(pivlet::team{tile, storage[i]}, records[i].a, records[i].b, records[i].x,
                    pivlet::refine, pivlet::fill_value{7.0F}, pivlet::condition_limit{50},
                    pivlet::report_condition{&reports[i].condition},
                    pivlet::report_backward_error{&reports[i].backward_error});
  if (tile.thread_rank() == 7) reports[i].outcome = outcome;
}

TEST_CASE("a team takes the options") {
  auto given = make_records<float, small>(3);
  for (int k = 0; k < small; ++k) {
    given[1].a(8, k) = given[1].a(1, k) + given[1].a(5, k) + given[1].a(8, k) / 2048;
    given[2].a(k, 2) = 0;
  }
  const buffer<small_record> records(given);
  const buffer<report> memory(3);
  solve_with_options<<<1, 24>>>(records.data(), memory.data());
  const std::vector<report> reports = memory.read();
  CHECK(reports[0].outcome == status::ok);
  CHECK(reports[0].condition >= 1);
  CHECK(reports[0].condition < 50);
  CHECK(reports[0].backward_error < 1.2e-7F);
  CHECK(reports[1].outcome == status::ill_conditioned);
  CHECK(reports[1].condition > 50);
  CHECK(reports[2].outcome == status::singular);
  CHECK(std::isinf(reports[2].condition));
  CHECK(records.read()[2].x(8, 1) == 7);
}

}  // namespace
}  // namespace pivlet_test
