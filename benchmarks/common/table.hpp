// Tables of times and ratios beside their targets, for people and for programs.
#pragma once

#include <iosfwd>
#include <optional>
#include <string>
#include <vector>

#include "common/case.hpp"

namespace pivlet_benchmarks {

struct target {
  double value;
  bool is_upper_limit;

  bool is_met_by(double figure) const { return is_upper_limit ? figure <= value : figure >= value; }
  /// Under 1 if it is missed.
  double margin_of(double figure) const { return is_upper_limit ? value / figure : figure / value; }
};

inline target at_least(double value) { return {value, false}; }
inline target at_most(double value) { return {value, true}; }

/// Nothing unless both were measured.
inline std::optional<double> ratio(std::optional<double> top, std::optional<double> bottom) {
  return top && bottom ? std::optional(*top / *bottom) : std::nullopt;
}

/// Rows and named columns are in the order in which they first came.
struct table {
  struct cell {
    benchmark_case job;
    std::string column;
    double value;
    std::optional<target> goal;
  };

  std::string name;  ///< One word, for the files.
  std::string title;
  /// If so, there is a column for each order. If not, each case has a row, and each name a column.
  bool is_by_order = false;
  std::vector<cell> cells = {};

  /// Adds nothing if there is no value.
  void add(const benchmark_case& job, const std::string& column, std::optional<double> value,
           std::optional<target> goal = std::nullopt);
};

/// Prints the tables that have cells, with a mark on each missed target and the name of the cell
/// that does worst against its target. Then counts the misses.
void print_tables(std::ostream& out, const std::vector<table>& tables);

// A record for each cell. `setting` says how and where the figures were taken.
void write_csv(std::ostream& out, const std::vector<table>& tables, const std::string& setting);
void write_json(std::ostream& out, const std::vector<table>& tables, const std::string& setting);

}  // namespace pivlet_benchmarks
