#pragma once

#include <string>

#include "simulator/counters.hpp"

namespace simulator {

call_counters& call_counts();

/// Adds one finished launch to the totals and to its kernel's line of the report.
void record_launch(const std::string& kernel_name, const kernel_counters& counted);

}  // namespace simulator
