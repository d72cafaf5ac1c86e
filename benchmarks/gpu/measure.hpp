// Checks a contender's results, and then times it with CUDA events under Google Benchmark.
#pragma once

#include <cstdint>
#include <string>
#include <vector>

#include "common/case.hpp"
#include "common/table.hpp"
#include "common/timings.hpp"
#include "gpu/contender.hpp"

namespace pivlet_benchmarks {

struct run_settings {
  bool is_rehearsal = false;  ///< Tiny batches, once each.
  std::string data_folder;
  std::string csv_file;
};

/// Takes the rest of the argument, if it starts with the prefix.
bool read_value(const std::string& argument, const std::string& prefix, std::string& value);
/// Takes this argument if it is one of the settings.
bool read_setting(const std::string& argument, run_settings& settings);
inline constexpr const char* settings_help =
    "  --rehearse        tiny batches, once each: checks the results, and times nothing\n"
    "  --data=FOLDER     public data, for the real poses and the Pele systems\n"
    "  --csv=FILE        also writes the tables there\n";

/// A power of two that fills the device, and whose bytes are at least eight times its L2 cache.
std::int64_t count_past_cache(const benchmark_case& job, const run_settings& settings);

enum class launched { on_stream, in_graph };

/// Such as "solve/float/8/gaussian/4096/checked".
std::string benchmark_name(const benchmark_case& job, const std::string& who,
                           launched how = launched::on_stream);

/// Those of one case should be added together, since only the latest batch is kept.
void add_benchmark(const benchmark_case& job, const contender& who, const run_settings& settings,
                   launched how = launched::on_stream);

/// Runs what was added. Says which benchmarks failed, and returns false if any did or none ran.
bool run_benchmarks(best_timings& timings);

/// The card's name, or a warning that there are no timings.
std::string describe_run(const run_settings& settings);
void save_figures(const std::vector<table>& tables, const run_settings& settings);

/// A program's `main`. `run` gets the arguments that are not Google Benchmark's.
int run_program(int count, char** arguments, void (*print_help)(),
                int (*run)(const std::vector<std::string>&));

}  // namespace pivlet_benchmarks
