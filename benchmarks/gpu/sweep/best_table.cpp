#include "gpu/sweep/best_table.hpp"

#include <algorithm>
#include <cmath>
#include <iomanip>
#include <limits>
#include <sstream>

namespace pivlet_benchmarks {
namespace {

constexpr double least_gain = 0.02;

bool is_same(tuning x, tuning y) {
  return x.lanes == y.lanes && x.rows_per_lane == y.rows_per_lane && x.warps == y.warps;
}

double geometric_mean(const std::vector<std::optional<double>>& ratios) {
  double sum = 0;
  for (const auto& each : ratios)
    sum += std::log(each.value_or(std::numeric_limits<double>::infinity()));
  return ratios.empty() ? 1 : std::exp(sum / static_cast<double>(ratios.size()));
}

}  // namespace

std::optional<tuning> choose(const std::vector<scored_shape>& scored) {
  std::optional<tuning> best;
  double least = 1 - least_gain;
  for (const scored_shape& each : scored) {
    const double mean = geometric_mean(each.ratios);
    if (mean >= least) continue;
    least = mean;
    best = each.shape;
  }
  return best;
}

std::vector<tuning_row> revise(const std::vector<tuning_row>& table, card column,
                               const std::vector<choice>& choices) {
  std::vector<tuning_row> revised;
  auto present = table.begin();
  for (int order = 1; order <= table.back().largest_order; ++order) {
    if (order > present->largest_order) ++present;
    tuning_row row = *present;
    row.largest_order = order;
    const int timed_order = std::max(order, bands[0].smallest);
    for (const auto& [orders, shape] : choices) {
      if (orders.smallest <= timed_order && timed_order <= orders.largest) {
        row.on[static_cast<int>(column)] = shape;
      }
    }
    if (order > 1 && std::equal(std::begin(row.on), std::end(row.on), revised.back().on, is_same)) {
      revised.pop_back();
    }
    revised.push_back(row);
  }
  return revised;
}

std::string to_source(tuning shape) {
  if (is_same(shape, pivlet::detail::device::in_thread)) return "in_thread";
  return "{" + std::to_string(shape.lanes) + ", " + std::to_string(shape.rows_per_lane) + ", " +
         std::to_string(shape.warps) + "}";
}

std::string to_source(const std::string& name, const std::vector<tuning_row>& table) {
  constexpr int column_width = 13;
  std::ostringstream text;
  text << "inline constexpr tuning_row " << name << "[] = {";
  for (const tuning_row& row : table) {
    text << "\n    {" << std::right << std::setw(3) << row.largest_order << ", {" << std::left;
    const tuning& last = row.on[std::size(row.on) - 1];
    for (const tuning* shape = row.on; shape != &last; ++shape) {
      text << std::setw(column_width) << to_source(*shape) + ",";
    }
    text << to_source(last) << (&row == &table.back() ? "}}};\n" : "}},");
  }
  return text.str();
}

}  // namespace pivlet_benchmarks
