// Turns timings into tables of ratios, the most telling first.
#pragma once

#include <vector>

#include "common/table.hpp"
#include "common/timings.hpp"
#include "cpu/plan.hpp"

namespace pivlet_benchmarks {

std::vector<table> make_tables(const std::vector<trial>& plan, const best_timings& timings);

}  // namespace pivlet_benchmarks
