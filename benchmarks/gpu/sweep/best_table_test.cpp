#include "gpu/sweep/best_table.hpp"

#include <doctest/doctest.h>

namespace pivlet_benchmarks {

TEST_CASE("the shape that is fastest over a whole band wins, unless it failed a case") {
  const std::optional<tuning> best = choose({{{4, 4, 2}, {0.5, 1.9}},
                                             {{8, 2, 4}, {0.9, 0.9}},
                                             {{16, 1, 2}, {0.1, std::nullopt}},
                                             {{16, 1, 1}, {0.95, 0.95}}});
  CHECK(to_source(best.value_or(tuning{})) == "{8, 2, 4}");
}

TEST_CASE("a gain within the noise leaves the table as it is") {
  CHECK_FALSE(choose({{{8, 2, 4}, {0.99, 0.99}}}).has_value());
}

TEST_CASE("a revised table changes one card's column, and moves its switch points") {
  constexpr tuning thread = pivlet::detail::device::in_thread;
  const std::vector<tuning_row> table = {{8, {thread, thread, thread}},
                                         {12, {{8, 2, 2}, {8, 2, 2}, {4, 3, 2}}},
                                         {16, {{8, 2, 2}, {8, 2, 2}, {8, 2, 2}}}};
  const std::vector<choice> choices = {
      {{2, 4}, {1, 0, 4}}, {{8, 8}, {4, 2, 1}}, {{9, 12}, {8, 2, 2}}};
  CHECK(to_source("solves", revise(table, card::h100, choices)) ==
        "inline constexpr tuning_row solves[] = {\n"
        "    {  4, {in_thread,   in_thread,   {1, 0, 4}}},\n"
        "    {  7, {in_thread,   in_thread,   in_thread}},\n"
        "    {  8, {in_thread,   in_thread,   {4, 2, 1}}},\n"
        "    { 16, {{8, 2, 2},   {8, 2, 2},   {8, 2, 2}}}};\n");
}

}  // namespace pivlet_benchmarks
