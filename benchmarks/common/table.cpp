#include "common/table.hpp"

#include <algorithm>
#include <array>
#include <cstdio>
#include <iomanip>
#include <ostream>

namespace pivlet_benchmarks {
namespace {

std::string formatted(const char* format, double value) {
  char text[64];
  std::snprintf(text, sizeof(text), format, value);
  return text;
}

/// Such as "4.21 (>=5)!", where the mark says that the target is missed.
std::string text_of(const table::cell& cell) {
  const double value = cell.value;
  std::string text = formatted(value < 100 ? "%#.3g" : "%.0f", value);
  if (!cell.goal) return text;
  text += formatted(cell.goal->is_upper_limit ? " (<=%g)" : " (>=%g)", cell.goal->value);
  return text + (cell.goal->is_met_by(value) ? " " : "!");
}

/// Adds the name if it is new.
std::size_t place_of(const std::string& name, std::vector<std::string>& names) {
  const auto found = std::find(names.begin(), names.end(), name);
  const auto place = static_cast<std::size_t>(found - names.begin());
  if (place == names.size()) names.push_back(name);
  return place;
}

void print_worst(std::ostream& out, const table& figures) {
  const table::cell* worst = nullptr;
  double least = 0;
  for (const table::cell& cell : figures.cells) {
    if (!cell.goal || (worst != nullptr && cell.goal->margin_of(cell.value) >= least)) continue;
    worst = &cell;
    least = cell.goal->margin_of(cell.value);
  }
  if (worst == nullptr) return;
  out << "Worst against its target: " << worst->job.name()
      << (figures.is_by_order ? "" : ", " + worst->column) << ", at " << text_of(*worst) << '\n';
}

void print_table(std::ostream& out, const table& figures) {
  const auto row_name = [&](const benchmark_case& job) {
    if (!figures.is_by_order) return job.name();
    return job.call_name() + "/" + to_string(job.type) +
           (job.data == data_kind::gaussian ? "" : std::string("/") + to_string(job.data));
  };
  const auto column_name = [&](const table::cell& cell) {
    return figures.is_by_order ? std::to_string(cell.job.n) : cell.column;
  };
  std::vector<std::string> rows = {"case"};
  std::vector<std::string> columns = {"case"};
  for (const table::cell& cell : figures.cells) {
    place_of(row_name(cell.job), rows);
    place_of(column_name(cell), columns);
  }
  if (figures.is_by_order) {
    std::sort(columns.begin() + 1, columns.end(),
              [](const auto& x, const auto& y) { return std::stoi(x) < std::stoi(y); });
  }
  const std::size_t stride = columns.size();
  std::vector<std::string> grid = columns;
  grid.resize(rows.size() * stride, "-");
  for (const table::cell& cell : figures.cells) {
    const std::size_t start = place_of(row_name(cell.job), rows) * stride;
    grid[start] = row_name(cell.job);
    grid[start + place_of(column_name(cell), columns)] = text_of(cell);
  }
  std::vector<int> widths(stride);
  for (std::size_t k = 0; k < grid.size(); ++k) {
    widths[k % stride] = std::max(widths[k % stride], static_cast<int>(grid[k].size()));
  }

  out << '\n' << figures.title;
  for (std::size_t k = 0; k < grid.size(); ++k) {
    const bool starts_row = k % stride == 0;
    out << (starts_row ? "\n" : "  ") << (starts_row ? std::left : std::right)
        << std::setw(widths[k % stride]) << grid[k];
  }
  out << '\n';
  print_worst(out, figures);
}

constexpr std::array field_names = {"table",  "operation", "type",     "n",       "data",   "count",
                                    "column", "value",     "at_least", "at_most", "setting"};

/// `escape` goes before a quote in a string, and `nothing` stands for a target that is not set.
std::array<std::string, field_names.size()> fields_of(const table& figures, const table::cell& cell,
                                                      const std::string& setting, char escape,
                                                      const char* nothing) {
  const auto quoted = [&](const std::string& text) {
    std::string result = "\"";
    for (const char c : text) {
      if (c == '"' || c == escape) result += escape;
      result += c;
    }
    return result + '"';
  };
  const auto limit = [&](bool upper) -> std::string {
    const bool is_set = cell.goal && cell.goal->is_upper_limit == upper;
    return is_set ? formatted("%g", cell.goal->value) : nothing;
  };
  return {quoted(figures.name),
          quoted(cell.job.call_name()),
          quoted(to_string(cell.job.type)),
          std::to_string(cell.job.n),
          quoted(to_string(cell.job.data)),
          std::to_string(cell.job.count),
          quoted(cell.column),
          formatted("%g", cell.value),
          limit(false),
          limit(true),
          quoted(setting)};
}

}  // namespace

void table::add(const benchmark_case& job, const std::string& column, std::optional<double> value,
                std::optional<target> goal) {
  if (value) cells.push_back({job, column, *value, goal});
}

void print_tables(std::ostream& out, const std::vector<table>& tables) {
  int targets = 0;
  int missed = 0;
  for (const table& figures : tables) {
    if (!figures.cells.empty()) print_table(out, figures);
    for (const table::cell& cell : figures.cells) {
      if (!cell.goal) continue;
      ++targets;
      if (!cell.goal->is_met_by(cell.value)) ++missed;
    }
  }
  if (targets == 0) return;
  out << "\nTargets are in brackets. Missed, and marked with \"!\": " << missed << " of " << targets
      << ".\n";
}

void write_csv(std::ostream& out, const std::vector<table>& tables, const std::string& setting) {
  const auto write_line = [&](const auto& fields) {
    for (std::size_t k = 0; k < fields.size(); ++k) out << (k == 0 ? "" : ",") << fields[k];
    out << '\n';
  };
  write_line(field_names);
  for (const table& figures : tables) {
    for (const auto& cell : figures.cells) write_line(fields_of(figures, cell, setting, '"', ""));
  }
}

void write_json(std::ostream& out, const std::vector<table>& tables, const std::string& setting) {
  const char* separator = "\n";
  out << '[';
  for (const table& figures : tables) {
    for (const table::cell& cell : figures.cells) {
      const auto fields = fields_of(figures, cell, setting, '\\', "null");
      out << separator;
      for (std::size_t k = 0; k < fields.size(); ++k) {
        out << (k == 0 ? "{\"" : ", \"") << field_names[k] << "\": " << fields[k];
      }
      out << '}';
      separator = ",\n";
    }
  }
  out << "\n]\n";
}

}  // namespace pivlet_benchmarks
