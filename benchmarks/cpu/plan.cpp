#include "cpu/plan.hpp"

#include <benchmark/benchmark.h>

#include <algorithm>
#include <initializer_list>
#include <iostream>

#include "common/data_files.hpp"
#include "cpu/contenders.hpp"

namespace pivlet_benchmarks {
namespace {

constexpr operation solve = operation::solve;
constexpr operation inverse = operation::inverse;
constexpr operation cholesky = operation::cholesky;
constexpr operation decompositions[] = {operation::symmetric_eigen, operation::svd,
                                        operation::polar};
constexpr element_type real_float = element_type::real_float;
constexpr element_type real_double = element_type::real_double;
constexpr std::int64_t megabyte = 1 << 20;

std::int64_t matrices_in(std::int64_t bytes, benchmark_case job) {
  job.count = 1;
  return bytes / static_cast<std::int64_t>(job.a_bytes());
}

/// About how many Gaussian float matrices it takes to meet a doubtful one. Double systems have too
/// few for any batch to show.
std::int64_t count_with_doubtful(const benchmark_case& job) {
  if (job.op == inverse && job.n <= 4) return 8192;
  return job.n <= 16 ? 4096 : job.n <= 129 ? 600 : 100;
}

/// The matrices take at most 8 MiB, unless float needs more of them. That is from order 64 up,
/// where the arithmetic far outweighs the reading.
std::int64_t count_in_cache(const benchmark_case& job) {
  const std::int64_t count = std::min<std::int64_t>(matrices_in(8 * megabyte, job), 4096);
  return std::max<std::int64_t>(count, job.type == real_float ? count_with_doubtful(job) : 4);
}

std::int64_t bytes_out_of_cache() {
  std::int64_t largest_cache = 0;
  for (const auto& cache : benchmark::CPUInfo::Get().caches) {
    largest_cache = std::max<std::int64_t>(largest_cache, cache.size);
  }
  return std::clamp(4 * largest_cache, 128 * megabyte, 1024 * megabyte);
}

std::int64_t count_for(section part, const benchmark_case& job) {
  if (is_quick_build) return part == section::threads ? 20'001 : 301;
  if (part == section::out_of_cache) return matrices_in(bytes_out_of_cache(), job);
  // Milliseconds of work, beside which starting a thread is little.
  if (part == section::threads) return matrices_in(12 * megabyte, job);
  // Each of the three flaws occurs.
  if (part == section::doubtful) return std::max<std::int64_t>(count_in_cache(job), 300);
  return count_in_cache(job);
}

std::vector<std::string> contenders_for(section part, const benchmark_case& job) {
  std::vector<std::string> names = {"checked", "unchecked"};
  if (part == section::doubtful) return names;
  if (part != section::scaling) {
    for (const char* peer : {"eigen_fixed", "eigen_dynamic", "eigen_direct", "glm", "lapack"}) {
      names.emplace_back(peer);
    }
  }
  names.emplace_back("copy");
  const bool tries_run_time_order = job.n == 4 || job.n == 7 || job.n == 16 || job.n == 27;
  if (part == section::in_cache && tries_run_time_order) {
    names.emplace_back("checked_run_time");
    names.emplace_back("unchecked_run_time");
  }
  return names;
}

struct planner {
  std::vector<trial> trials;

  /// A trial for each order. Data of another kind has a Gaussian batch beside it.
  void add(section part, operation op, element_type type, std::initializer_list<int> sizes,
           data_kind data = data_kind::gaussian) {
    for (const int n : sizes) {
      benchmark_case job{op, type, n};
      job.count = count_for(part, job);
      trials.push_back({part, {job}, contenders_for(part, job)});
      job.data = data;
      if (data != data_kind::gaussian) trials.back().cases.push_back(job);
    }
  }

  void add_scaling(operation op, int n, std::int64_t largest_count) {
    for (std::int64_t count = 10'000; count <= largest_count; count *= 10) {
      add(section::scaling, op, real_float, {n});
      trials.back().cases.front().count = count;
    }
  }
};

std::vector<trial> full_plan() {
  planner plan;
  for (const element_type type : {real_float, real_double}) {
    plan.add(section::in_cache, solve, type, {2, 3, 4, 5, 7, 8, 11, 13, 16, 22, 27, 32});
    plan.add(section::in_cache, solve, type, {33, 47, 64, 65, 100, 128, 129, 255, 256, 512});
    plan.add(section::in_cache, inverse, type, {2, 3, 4, 8, 17, 64});
    plan.add(section::in_cache, cholesky, type, {3, 6, 9, 16, 32, 64, 128});
    for (const operation op : decompositions) plan.add(section::in_cache, op, type, {2, 3});
  }
  for (const element_type type : {element_type::complex_float, element_type::complex_double}) {
    plan.add(section::in_cache, solve, type, {2, 4, 7, 16, 33, 64, 129, 512});
    plan.add(section::in_cache, inverse, type, {2, 4});
  }

  plan.add(section::out_of_cache, solve, real_float, {4, 8, 32, 128});
  plan.add(section::out_of_cache, inverse, real_float, {4});
  plan.add(section::out_of_cache, cholesky, real_float, {6, 16});
  plan.add(section::out_of_cache, solve, real_double, {4, 16});
  plan.add(section::out_of_cache, inverse, real_double, {4});

  plan.add(section::threads, solve, real_float, {8, 16, 32, 128});
  plan.add(section::threads, solve, real_double, {16, 64});

  for (const element_type type : {real_float, real_double}) {
    plan.add(section::doubtful, solve, type, {4, 8, 16, 32, 64, 128}, data_kind::doubtful);
    plan.add(section::doubtful, inverse, type, {3, 4}, data_kind::doubtful);
    plan.add(section::doubtful, cholesky, type, {6, 16, 32}, data_kind::doubtful);
    plan.add(section::real_data, inverse, type, {4}, data_kind::poses);
    for (const int n : pele_orders) plan.add(section::real_data, solve, type, {n}, data_kind::pele);
  }
  plan.add(section::doubtful, solve, element_type::complex_float, {7}, data_kind::doubtful);

  plan.add_scaling(inverse, 4, 10'000'000);
  plan.add_scaling(solve, 4, 10'000'000);
  plan.add_scaling(solve, 33, 100'000);  // The first order whose route allocates.
  return plan.trials;
}

/// A little of each section.
std::vector<trial> quick_plan() {
  planner plan;
  plan.add(section::in_cache, solve, real_float, {4, 7, 33});
  plan.add(section::in_cache, inverse, real_float, {4});
  plan.add(section::in_cache, solve, element_type::complex_double, {2});
  plan.add(section::in_cache, cholesky, real_float, {3});
  for (const operation op : decompositions) plan.add(section::in_cache, op, real_float, {2});
  plan.add(section::threads, solve, real_float, {4});
  plan.add(section::doubtful, cholesky, real_float, {3}, data_kind::doubtful);
  plan.add(section::doubtful, solve, real_float, {4, 33}, data_kind::doubtful);
  plan.add(section::doubtful, inverse, real_float, {4}, data_kind::doubtful);
  plan.add(section::real_data, inverse, real_float, {4}, data_kind::poses);
  plan.add(section::real_data, solve, real_float, {pele_orders[0]}, data_kind::pele);
  plan.add_scaling(inverse, 4, 100'000);
  return plan.trials;
}

}  // namespace

const char* to_string(section part) {
  constexpr const char* names[] = {"in_cache", "out_of_cache", "threads",
                                   "doubtful", "real_data",    "scaling"};
  return names[static_cast<int>(part)];
}

std::string trial::name_of(const benchmark_case& job, const std::string& contender,
                           int threads) const {
  return to_string(part) + ("/" + job.name()) + "/" + contender +
         "/threads:" + std::to_string(threads);
}

std::vector<trial> make_plan(const std::string& data_folder) {
  std::vector<trial> plan;
  int skipped = 0;
  for (trial& each : is_quick_build ? quick_plan() : full_plan()) {
    if (has_data(each.cases.back(), data_folder)) {
      plan.push_back(std::move(each));
    } else {
      ++skipped;
    }
  }
  if (skipped > 0) {
    std::cerr << "Skipping " << skipped << " cases of real poses and Pele systems: "
              << (data_folder.empty() ? "no --data=FOLDER" : "they are not in " + data_folder)
              << '\n';
  }
  return plan;
}

}  // namespace pivlet_benchmarks
