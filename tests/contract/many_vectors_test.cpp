// One matrix and many vectors: very many columns, or a broadcast matrix.
#include <cmath>
#include <limits>

#include "harness/checks.hpp"
#include "lu/samples.hpp"

namespace pivlet_test {
namespace {

using numerics::tabulate;

/// Enough for the kernel, with a short last tile.
constexpr int many = 261;

std::vector<request> every_solve(unsigned options = 0) {
  std::vector<request> requests;
  for (const operation op : {operation::solve, operation::lu_solve, operation::solve_triangular,
                             operation::solve_positive_definite, operation::cholesky_solve})
    requests.emplace_back(op, options);
  return requests;
}

template <class Visit>
void for_each_backend(const std::vector<request>& requests, Visit visit) {
  for (const request& how : requests) {
    for (const backend& where : without_narrow_types(batch_backends_for(how))) {
      INFO(describe(where, how, {}));
      visit(where, how);
    }
  }
}

dense columns_of(const dense& b, int first, int count) {
  return tabulate(b.rows, count, [&](int i, int j) { return b(i, first + j); });
}

/// Gives each item `k` of the columns, and broadcasts the matrix.
std::vector<answer> run_apart(const backend& where, request how, const item& whole, int k) {
  std::vector<item> items;
  for (int first = 0; first < whole.b.columns; first += k)
    items.push_back({whole.a, columns_of(whole.b, first, k), whole.pivots});
  const auto is_b = [](const operand_spec& spec) { return std::string(spec.name) == "b"; };
  how.odd_operand = is_b(how.described().operands[1]) ? 1 : 2;
  how.odd_arrangement = how.arrangement;
  how.arrangement = layout::broadcast;
  return run(where, how, items);
}

/// The same answer in pieces of `k` columns.
std::vector<answer> split(const answer& whole, int k) {
  std::vector<answer> pieces;
  for (int first = 0; first < whole.values.columns; first += k)
    pieces.push_back({whole.status, columns_of(whole.values, first, k)});
  return pieces;
}

TEST_CASE("many columns are solved for, with the same bits in any layout and when broadcast") {
  int turn = 0;
  for_each_backend(in_both_modes(every_solve()), [&](const backend& where, request how) {
    for (const int n : {1, 2, 3, 6,
                        how.op != operation::solve ? 9
                        : where.type->is_complex   ? 16
                                                   : 32}) {
      CAPTURE(n);
      ++turn;
      how.is_upper = turn % 2 == 0 && how.op != operation::solve && how.op != operation::lu_solve;
      how.has_unit_diagonal = n == 6 && how.op == operation::solve_triangular;
      if (how.op == operation::lu_solve || how.op == operation::solve_triangular)
        how.transpose = n == 3   ? transposition::transposed
                        : n == 9 ? transposition::conjugate_transposed
                                 : transposition::none;
      const std::vector<sample> samples = make_samples(*where.type, how, {n, many}, 1);
      const answer expected = run_and_check(where, how, samples).front();

      request other = how;
      other.arrangement = n == 6 ? layout::reversed : layout::column_major;
      other.is_in_place = true;
      CHECK(first_difference(run(where, other, samples), {expected}) == "");
      other.arrangement = layout::row_major;
      const int k = turn % 2 == 0 ? 1 : 3;
      CHECK(first_difference(run_apart(where, other, samples.front(), k), split(expected, k)) ==
            "");
    }
  });
}

TEST_CASE("matrices with many columns get their own statuses, with or without an array for them") {
  for_each_backend(in_both_modes(every_solve()), [](const backend& where, request how) {
    const std::vector<sample> samples = make_samples(
        *where.type, how, {3, many}, 5,
        {kind::singular, kind::regular, kind::non_finite, kind::doubtful, kind::regular});
    const std::vector<answer> expected = run_and_check(where, how, samples);
    how.is_in_place = true;
    CHECK(first_difference(run(where, how, samples), expected) == "");

    request by_pointers = how;
    by_pointers.views = view_kind::column_major_pointers;
    if (where.find(by_pointers, many) != nullptr)
      CHECK(first_difference(run(where, by_pointers, samples), expected) == "");

    how.is_in_place = false;
    how.options |= with::no_statuses;
    if (where.find(how, many) == nullptr) return;
    std::vector<answer> found = run(where, how, samples);
    for (std::size_t i = 0; i < found.size(); ++i) found[i].status = expected[i].status;
    CHECK(first_difference(found, expected) == "");
  });
}

TEST_CASE("one bad column fails its whole matrix, but of a broadcast only its own item") {
  for_each_backend(every_solve(), [](const backend& where, request how) {
    const element_type& type = *where.type;
    item given = make_samples(type, how, {3, many}, 1).front();
    given.a = number(1.0L / 16) * given.a;
    for (int i = 0; i < 3; ++i) given.b(i, 7) = 0;
    const answer clean = run_one(where, how, given);
    REQUIRE(clean.status == status::ok);

    how.is_in_place = true;
    constexpr int k = 3;
    constexpr int spoiled = 200;  // An item's last column.
    for (const status expected : {status::non_finite, status::singular}) {
      given.b(1, spoiled) = expected == status::singular
                                ? type.largest()
                                : std::numeric_limits<long double>::quiet_NaN();
      CHECK(failure_fault(type, how, run_one(where, how, given), expected) == "");
      std::vector<answer> pieces = run_apart(where, how, given, k);
      CHECK(failure_fault(type, how, pieces[spoiled / k], expected) == "");
      pieces[spoiled / k] = split(clean, k)[spoiled / k];
      CHECK(first_difference(pieces, split(clean, k)) == "");

      request unreported(how.op, with::no_statuses);
      if (where.find(unreported, k) == nullptr) continue;
      pieces = run_apart(where, unreported, given, k);
      CHECK(is_filled(type, how, pieces[spoiled / k]));
      CHECK(largest_entry(pieces.back().values - split(clean, k).back().values) == 0);
    }
  });
}

TEST_CASE("in place, a doubtful column finds the columns before it unchanged") {
  for_each_backend(every_solve(), [](const backend& where, request how) {
    item given = make_samples(*where.type, how, {2, many}, 1).front();
    for (int i = 0; i < 2; ++i) given.b(i, 200) = 1024 * where.type->smallest_normal();
    const answer whole = run_one(where, how, given);
    const std::vector<answer> apart = run_apart(where, how, given, 3);
    how.is_in_place = true;
    CHECK(have_same_bits(run_one(where, how, given), whole));
    CHECK(first_difference(run_apart(where, how, given, 3), apart) == "");
  });
}

TEST_CASE("a broadcast matrix that is singular fails every item") {
  for_each_backend(in_both_modes(every_solve()), [](const backend& where, const request& how) {
    const sample given = make_samples(*where.type, how, {3, 5}, 1, {kind::singular}).front();
    for (const answer& each : run_apart(where, how, given, 1))
      CHECK(find_fault(*where.type, how, given, each) == "");
  });
}

/// Systems that factors without a residual get wrong, each for another reason.
std::vector<numerics::scaled_system> hard_systems(const element_type& type) {
  const int digits = -std::ilogb(type.roundoff());
  const auto matrix = [&](int n, std::vector<long double> entries) {
    return type.rounded(
        numerics::to_dense(n, static_cast<int>(entries.size()) / n, entries.data()));
  };
  const int n = digits / 2;
  const dense growing = tabulate(n, n, [&](int i, int j) {
    return number(j == n - 1 || i == j ? 1 : i > j ? -1 : 0);
  });
  generator random(1);
  return {// It is singular, though no pivot rounds to zero.
          {matrix(3, {3, 7, 11, 13, 5, 17, 16, 12, 28}), matrix(3, {1, 2, 3}), {}, {}, true},
          // The unknowns' units differ, and the large one cancels.
          {matrix(2, {1, 1, 0, 3}), matrix(2, {1.0L / 3, 1}), {digits, 0}, {-digits, 0}},
          // Wilkinson's matrix, whose entries double at each step.
          {growing, gaussian(type, n, 1, random), {}, {}}};
}

TEST_CASE("factors that many vectors share keep the status contract") {
  for_each_backend({operation::solve}, [](const backend& where, const request& how) {
    for (numerics::scaled_system system : hard_systems(*where.type)) {
      CAPTURE(system.core.rows);
      const sample single = lu::to_sample(how, system);
      CHECK(find_fault(*where.type, how, single, run_apart(where, how, single, 1).front()) == "");
      if (system.core.rows > 3) continue;
      system.b = tabulate(system.b.rows, many, [&](int i, int) { return system.b(i, 0); });
      run_and_check(where, how, {lu::to_sample(how, system)});
    }
  });
}

TEST_CASE("a broadcast's solution that underflows to zero is singular") {
  for_each_backend({operation::solve}, [](const backend& where, const request& how) {
    const dense b = tabulate(2, 2, [&](int, int j) { return j * where.type->smallest_normal(); });
    const std::vector<answer> found =
        run_apart(where, how, {number(0x1p60L) * numerics::identity(2), b}, 1);
    CHECK(found[0].status == status::ok);
    CHECK(largest_entry(found[0].values) == 0);
    CHECK(failure_fault(*where.type, how, found[1], status::singular) == "");
  });
}

TEST_CASE("threads that share a matrix's vectors change no bit") {
  for_each_backend({operation::solve}, [](const backend& where, request how) {
    if (where.is_gpu()) return;
    const int n = where.type->is_complex ? 16 : 32;
    item given = make_samples(*where.type, how, {n, 1}, 1).front();
    generator random(1);
    given.b = gaussian(*where.type, n, 3'601, random);
    const answer expected = run_one(where, how, given);
    how.threads = 2;
    how.is_in_place = true;
    CHECK(have_same_bits(run_one(where, how, given), expected));
    given.b(0, 3'000) = std::numeric_limits<long double>::infinity();
    CHECK(failure_fault(*where.type, how, run_one(where, how, given), status::non_finite) == "");
  });
}

}  // namespace
}  // namespace pivlet_test
