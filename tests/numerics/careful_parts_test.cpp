// Faults of the careful path that the contract tests would seldom notice. Its two ways to balance,
// and its two ways to invert, must agree exactly.
#include <doctest/doctest.h>

#include <cstddef>
#include <vector>

#include "harness/reference/families.hpp"
#include "pivlet/detail/cpu/team.hpp"
#include "pivlet/detail/recovery/analyse.hpp"
#include "pivlet/detail/recovery/solve.hpp"

namespace pivlet_test::numerics {
namespace {

namespace careful = pivlet::detail::careful;
using pivlet::detail::solo_team;
using source = pivlet::detail::strided_matrix<const double>;

template <class Team>
class analysis {
  using space = careful::workspace<Team, double>;

 public:
  analysis(int n, const std::vector<double>& entries)
      : memory_(
            (careful::workspace_size<double>(n) | careful::lean_workspace_size(n, 4, 1)).total()),
        a_{source{entries.data(), n, 1}, space(Team{}, memory_.data(), n)} {}

  /// The rows' and columns' exponents, or none if the zeros make the matrix singular.
  template <template <class> class Balancer>
  std::vector<int> exponents() {
    std::vector<int> found;
    if (!a_.measure() || !Balancer<space>(a_.space).run()) return found;
    for (int i = 0; i < a_.space.given_order(); ++i) {
      found.push_back(a_.space.row_exponents()[i]);
      found.push_back(a_.space.column_exponents()[i]);
    }
    return found;
  }

  /// Of the balanced matrix, or nothing if it has no usable pivot.
  std::vector<double> inverse() {
    std::vector<double> found;
    if (careful::analyse(a_) != pivlet::status::ok) return found;
    const careful::tableau<space> result(a_.space);
    for (int i = 0; i < a_.space.order(); ++i) {
      for (int j = 0; j < a_.space.order(); ++j)
        found.push_back(result.row_of_inverse(i)[result.slot(j)]);
    }
    return found;
  }

 private:
  std::vector<std::byte> memory_;
  careful::balanced_matrix<space, source> a_;
};

template <class Check>
void for_each_matrix(int n, int rounds, Check check) {
  generator random(static_cast<unsigned>(n));
  for (int round = 0; round < rounds; ++round) {
    for (const family& kind : families()) {
      if (n < kind.smallest_order) continue;
      const auto scale = static_cast<scaling>(integer(random, 0, scaling_count - 1));
      const trial<double> made = make_trial<double>(random, kind, n, scale, rhs_kind::zero);
      INFO(made.description);
      check(scaled_matrices<double>({made}));
    }
  }
}

template <int PaddedOrder>
void check_balancing(int n) {
  using padded_team = pivlet::detail::lean_team<solo_team, PaddedOrder, 1>;
  for_each_matrix(n, 50 * effort(), [&](const std::vector<double>& a) {
    REQUIRE(analysis<padded_team>(n, a).template exponents<careful::padded_balancer>() ==
            analysis<solo_team>(n, a).exponents<careful::balancer>());
  });
}

TEST_CASE("trying every permutation balances a matrix as the Hungarian method does") {
  for (const int n : {1, 2}) check_balancing<2>(n);
  for (const int n : {2, 3, 4}) check_balancing<4>(n);
}

TEST_CASE("exchanges that are delayed give the inverse of those that are not") {
  for (const int n : {1, 3, 8, 9, 37, 101}) {
    for_each_matrix(n, effort(), [&](const std::vector<double>& a) {
      REQUIRE(analysis<pivlet::detail::host::team>(n, a).inverse() ==
              analysis<solo_team>(n, a).inverse());
    });
  }
}

TEST_CASE("the proof catches up with the zeros of a solution") {
  // Their bounds start near nothing, and grow only through the rounding noise in the inverse.
  constexpr int n = 6;
  generator random(n);
  std::vector<std::byte> memory(careful::workspace_size<double>(n).total());
  int refused = 0;
  for (int round = 0; round < 10000 * effort(); ++round) {
    const auto rhs = round % 2 == 0 ? rhs_kind::product : rhs_kind::partly_zero;
    const auto made = make_trial<double>(random, family_named("triangular"), n, scaling::none, rhs);
    double x[n];
    const pivlet::status found =
        careful::solve(solo_team{}, memory.data(), n, source{made.core.data(), n, 1},
                       careful::right_hand_sides<double>{{made.b.data(), 1, 1}, 1},
                       pivlet::detail::strided_matrix<double>{x, 1, 1}, careful::no_requests{});
    if (found != pivlet::status::ok) ++refused;
  }
  CHECK(refused == 0);
}

}  // namespace
}  // namespace pivlet_test::numerics
