// The tables of times, and of ratios beside their targets.
#pragma once

#include <map>
#include <string>
#include <vector>

#include "common/table.hpp"
#include "common/timings.hpp"
#include "gpu/suites.hpp"

namespace pivlet_benchmarks {

/// Nanoseconds for one matrix, by the name of the case.
using outside_timings = std::map<std::string, double>;

/// Reads what magma.py wrote: a case's name and a time on each line. Throws on anything else.
outside_timings read_outside_timings(const std::string& file_name);

std::vector<table> make_tables(const std::vector<planned_case>& cases, const best_timings& timings,
                               const outside_timings& magma);

}  // namespace pivlet_benchmarks
