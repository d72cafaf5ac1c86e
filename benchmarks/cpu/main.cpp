// pivlet's CPU batches beside Eigen, glm, LAPACK, MKL and a memory copy.
#include <benchmark/benchmark.h>

#include <algorithm>
#include <charconv>
#include <fstream>
#include <iostream>
#include <stdexcept>

#include "cpu/contender.hpp"
#include "cpu/report.hpp"
#include "cpu/runner.hpp"

namespace pivlet_benchmarks {
namespace {

constexpr const char* usage = R"(Options:
  --data=FOLDER             has poses/ and matrices/pele/; their cases are skipped without it
  --rounds=N                turns that each contender takes; its best one counts (default 5)
  --json=FILE, --csv=FILE   also write every figure of the tables there
  --benchmark_filter=REGEX  selects by name: SECTION/OPERATION/TYPE/N/DATA/COUNT/CONTENDER/threads:T
                            SECTION: small, odd, complex, large, data, one_matrix, gradients,
                            tiny, out_of_cache, threads, scaling
The exit code is 1 if a contender's results are wrong, and 2 on any other error.

Google Benchmark's options:
)";

struct options {
  std::string data_folder;
  std::string json;
  std::string csv;
  int rounds = is_quick_build ? 1 : 5;
};

int parse_rounds(const std::string& text) {
  constexpr int most_rounds = 1000;
  int rounds = 0;
  const char* const end = text.data() + text.size();
  if (std::from_chars(text.data(), end, rounds).ptr != end || rounds < 1 || rounds > most_rounds) {
    throw std::runtime_error("--rounds takes 1 to 1000, not '" + text + "'");
  }
  return rounds;
}

options parse_options(int argc, char** argv) {
  options chosen;
  for (int i = 1; i < argc; ++i) {
    const std::string argument = argv[i];
    const std::string key = argument.substr(0, argument.find('=') + 1);
    const std::string value = argument.substr(key.size());
    if (key == "--data=") {
      chosen.data_folder = value;
    } else if (key == "--json=") {
      chosen.json = value;
    } else if (key == "--csv=") {
      chosen.csv = value;
    } else if (key == "--rounds=") {
      chosen.rounds = parse_rounds(value);
    } else {
      throw std::runtime_error("unknown option '" + argument + "'; see --help");
    }
  }
  return chosen;
}

/// Fails before the run rather than after it, and leaves an older file's contents alone.
void require_writable(const std::string& path) {
  if (!path.empty() && !std::ofstream(path, std::ios::app)) {
    throw std::runtime_error("cannot write " + path);
  }
}

int run(const options& chosen) {
  require_writable(chosen.json);
  require_writable(chosen.csv);
  const std::vector<trial> plan = make_plan(chosen.data_folder);
  best_timings timings;
  const auto faults = run_plan(plan, chosen.data_folder, chosen.rounds, timings);
  for (const std::string& fault : faults) std::cerr << "WRONG RESULTS from " << fault << '\n';

  const std::vector<table> tables = make_tables(plan, timings);
  std::string setting = is_quick_build ? "QUICK BUILD, NOT FOR TIMING" : "";
  for (const auto describe : descriptions()) setting += (setting.empty() ? "" : "; ") + describe();
  const auto save = [&](const std::string& path, decltype(write_csv)& write) {
    if (path.empty()) return;
    std::ofstream file(path);
    write(file, tables, setting);
    if (!file.flush()) throw std::runtime_error("cannot write " + path);
  };
  const auto has_figures = [](const table& each) { return !each.cells.empty(); };
  if (std::any_of(tables.begin(), tables.end(), has_figures)) {
    print_tables(std::cout, tables);
    std::cout << '\n' << setting << '\n';
    save(chosen.json, write_json);
    save(chosen.csv, write_csv);
  }
  return faults.empty() ? 0 : 1;
}

void print_help() {
  std::cout << usage << std::flush;
  benchmark::PrintDefaultHelp();
}

}  // namespace
}  // namespace pivlet_benchmarks

int main(int argc, char** argv) {
  benchmark::Initialize(&argc, argv, pivlet_benchmarks::print_help);
  try {
    return pivlet_benchmarks::run(pivlet_benchmarks::parse_options(argc, argv));
  } catch (const std::exception& error) {
    std::cerr << "cpu_benchmarks: " << error.what() << '\n';
    return 2;
  }
}
