#include "cpu/plan.hpp"

#include <benchmark/benchmark.h>

#include <algorithm>
#include <iostream>

#include "common/calls.hpp"
#include "common/data_files.hpp"
#include "cpu/contender.hpp"

namespace pivlet_benchmarks {
namespace {

constexpr operation solve = operation::solve;
constexpr operation inverse = operation::inverse;
constexpr operation solve_positive_definite = operation::solve_positive_definite;
constexpr element_type real_float = element_type::real_float;
constexpr element_type real_double = element_type::real_double;
constexpr std::int64_t megabyte = 1 << 20;

std::int64_t matrices_in(std::int64_t bytes, const benchmark_case& job) {
  return bytes / static_cast<std::int64_t>(job.a().item_bytes);
}

/// The matrices take at most 4 MiB. But a float `solve` gets about as many as it takes to meet a
/// doubtful one, from order 48 up, where the arithmetic far outweighs the reading.
std::int64_t count_in_cache(const benchmark_case& job) {
  const bool meets_doubtful = job.type == real_float && job.op == solve && job.is_plain();
  const std::int64_t fewest = !meets_doubtful ? 2 : job.n <= 129 ? 600 : 100;
  return std::clamp<std::int64_t>(matrices_in(4 * megabyte, job), fewest, job.n <= 4 ? 8192 : 4096);
}

std::int64_t bytes_out_of_cache() {
  std::int64_t largest_cache = 0;
  for (const auto& cache : benchmark::CPUInfo::Get().caches) {
    largest_cache = std::max<std::int64_t>(largest_cache, cache.size);
  }
  return std::clamp(4 * largest_cache, 128 * megabyte, 1024 * megabyte);
}

std::int64_t count_for(section part, const benchmark_case& job) {
  if (is_quick_build) return part == section::threads ? 20'001 : part == section::data ? 301 : 19;
  if (part == section::out_of_cache) return matrices_in(bytes_out_of_cache(), job);
  // Milliseconds of work, beside which starting a thread is little.
  if (part == section::threads) return matrices_in(12 * megabyte, job);
  // Whole packs of SIMD lanes, and few enough for the slowest peer.
  if (part == section::decompositions) return std::max(16384 / (job.n * job.n) / 16, 2) * 16;
  // Each of the three flaws occurs.
  if (part == section::data) return std::max<std::int64_t>(matrices_in(megabyte / 2, job), 300);
  return count_in_cache(job);
}

std::vector<std::string> contenders_for(section part) {
  switch (part) {
    case section::small:
      return {"checked",     "unchecked",     "row_major", "run_time",    "pointers",
              "eigen_fixed", "eigen_dynamic", "lapack",    "mkl_compact", "mkl_batch"};
    case section::decompositions:
      return {"checked", "run_time", "eigen_fixed", "eigen_dynamic", "lapack"};
    case section::tiny:
      return {"checked", "eigen_fixed", "eigen_direct", "lapack", "glm"};
    case section::data:
      return {"checked"};
    case section::one_matrix:
      return {"checked", "row_major", "eigen_fixed", "eigen_dynamic", "lapack"};
    case section::out_of_cache:
    case section::threads:
      return {"checked", "unchecked", "eigen_fixed", "eigen_dynamic", "glm", "copy"};
    case section::scaling:
      return {"checked", "copy"};
    default:
      return {"checked", "unchecked", "eigen_fixed", "eigen_dynamic", "lapack"};
  }
}

using orders = std::vector<int>;

class planner {
 public:
  /// A trial for each order.
  void add(section part, benchmark_case job, const orders& sizes) {
    for (const int n : sizes) {
      job.n = n;
      job.count = count_for(part, job);
      if (is_representable(job)) trials.push_back({part, {job}, contenders_for(part)});
    }
  }

  void add(section part, family group, element_type type, const orders& sizes) {
    for (const benchmark_case& job : calls_of(group, type)) add(part, job, sizes);
  }

  /// With the Gaussian batch first.
  void add_data(const benchmark_case& call, int n, std::vector<data_kind> kinds = {}) {
    add(section::data, call, {n});
    benchmark_case job = trials.back().cases.front();
    if (kinds.empty()) kinds = unusual_data_for(job);
    for (const data_kind data : kinds) {
      job.data = data;
      trials.back().cases.push_back(job);
    }
  }

  void add_real_data(element_type type, const orders& sizes) {
    add_data({inverse, type}, 4, {data_kind::poses});
    for (const int n : sizes) add_data({solve, type}, n, {data_kind::pele});
  }

  /// As many columns of one matrix, and as a batch of vectors with a broadcast matrix.
  void add_one_matrix(int n, int vectors) {
    benchmark_case job{solve, real_float, n, data_kind::gaussian, 1, vectors};
    trials.push_back({section::one_matrix, {job}, contenders_for(section::one_matrix)});
    job = {solve, real_float, n, data_kind::gaussian, vectors};
    job.is_broadcast = true;
    trials.push_back({section::one_matrix, {job}, contenders_for(section::one_matrix)});
  }

  void add_scaling(operation op, int n, std::int64_t largest_count) {
    for (std::int64_t count = 10'000; count <= largest_count; count *= 10) {
      add(section::scaling, {op, real_float}, {n});
      trials.back().cases.front().count = count;
    }
  }

  std::vector<trial> trials;
};

std::vector<trial> full_plan() {
  planner plan;
  for (const element_type type : {real_float, real_double}) {
    plan.add(section::small, family::factorisations, type, {4, 8, 16, 32});
    plan.add(section::tiny, {inverse, type}, {2, 3, 4});
    plan.add(section::tiny, {solve_positive_definite, type}, {6});
    plan.add(section::odd, family::factorisations, type, {7, 22});
    plan.add(section::large, family::factorisations, type, {33, 64, 128, 512});
    plan.add(section::large, {solve, type}, {65, 129, 256});
    plan.add(section::tiny, family::decompositions, type, {2, 3});
    plan.add(section::decompositions, family::decompositions, type, {4, 8, 16, 32, 33, 64});
    plan.add_real_data(type, {std::begin(pele_orders), std::end(pele_orders)});
  }
  for (const element_type type : {element_type::complex_float, element_type::complex_double}) {
    plan.add(section::complex, family::factorisations, type, {4, 16, 32, 128});
    plan.add(section::complex, {solve, type}, {8, 64, 512});
  }
  plan.add(section::gradients, family::gradients, real_float, {4, 8, 16, 32});

  for (const operation op : {inverse, operation::inverse_positive_definite})
    plan.add_data({op, real_float}, 3);
  for (const benchmark_case& job : calls_of(family::factorisations, real_float)) {
    for (const int n : {4, 16, 32}) plan.add_data(job, n);
  }
  for (const int n : {8, 64}) plan.add_data({solve, real_float}, n);
  for (const int n : {4, 16, 32}) plan.add_data({solve, real_double}, n);

  plan.add_one_matrix(3, image_pixels);
  for (const int n : {8, 16, 32}) plan.add_one_matrix(n, 16'384);

  plan.add(section::out_of_cache, {solve, real_float}, {4, 32});
  plan.add(section::out_of_cache, {inverse, real_float}, {4});
  plan.add(section::out_of_cache, {solve, real_double}, {16});
  plan.add(section::threads, {solve, real_float}, {8, 32, 128});
  plan.add_scaling(inverse, 4, 10'000'000);
  plan.add_scaling(solve, 33, 100'000);  // The first order whose route allocates.
  return plan.trials;
}

/// A little of each section.
std::vector<trial> quick_plan() {
  planner plan;
  plan.add(section::small, family::factorisations, real_float, {4, 9});
  plan.add(section::large, {solve, real_float}, {33});
  plan.add(section::complex, family::factorisations, element_type::complex_double, {4});
  plan.add(section::gradients, family::gradients, real_float, {5});
  plan.add(section::decompositions, family::decompositions, real_float, {2});
  plan.add(section::tiny, {inverse, real_float}, {4});
  for (const benchmark_case& job : calls_of(family::factorisations, real_float))
    plan.add_data(job, 4);
  plan.add_data({inverse, real_float}, 3);
  plan.add_real_data(real_float, {pele_orders[0]});
  plan.add_one_matrix(3, 100);
  plan.add(section::threads, {solve, real_float}, {4});
  plan.add_scaling(inverse, 4, 100'000);
  return plan.trials;
}

}  // namespace

const char* to_string(section part) {
  constexpr const char* names[] = {"small", "odd",          "complex",   "large",
                                   "data",  "one_matrix",   "gradients", "decompositions",
                                   "tiny",  "out_of_cache", "threads",   "scaling"};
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
    if (find_contender("checked", each.cases.front()) == nullptr) continue;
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
