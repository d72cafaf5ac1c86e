#include "gpu/ratios.hpp"

#include <algorithm>
#include <fstream>
#include <optional>

#include "common/calls.hpp"

namespace pivlet_benchmarks {
namespace {

using figure = std::optional<double>;

struct targets {
  std::optional<target> of_copy;
  std::optional<target> over_vendor;
  std::optional<target> over_cusolverdx;
};

/// Two kernels that both reach this share of a copy's speed are at the floor, and need no ratio.
constexpr double floor_percent = 90;

targets targets_of(const planned_case& planned) {
  const benchmark_case& job = planned.job;
  if (!planned.is_past_cache || !is_real(job.type) || job.data != data_kind::gaussian) return {};
  if (is_in(family::decompositions, job.op) && job.n == 3 && job.type == element_type::real_float)
    return {at_least(100 / 1.5), std::nullopt, std::nullopt};
  if (is_in(family::decompositions, job.op) && job.op != operation::qr && job.n > 3 && job.n <= 32)
    return {std::nullopt, at_least(job.n <= 8 ? 10 : job.n <= 16 ? 5 : 2), at_least(1.3)};
  if (!is_in(family::factorisations, job.op) || job.is_broadcast) return {};
  if (job.n <= 8) return {at_least(floor_percent), at_least(5), at_least(1.2)};
  if (job.n == 16) return {at_least(65), at_least(3), at_least(1.3)};
  if (job.n == 32) return {at_least(45), at_least(2), at_least(1.3)};
  if (job.n < 32) return {};
  if (job.n <= 128) return {std::nullopt, at_least(1.5), at_least(1.2)};
  return {std::nullopt, at_least(1), std::nullopt};
}

figure lesser(figure x, figure y) { return x && y ? std::min(x, y) : x ? x : y; }

class tabulator {
 public:
  tabulator(const std::vector<planned_case>& cases, const best_timings& timings,
            const outside_timings& magma)
      : cases_(cases), timings_(timings), magma_(magma) {}

  void add(const planned_case& planned) {
    add_times(planned.job);
    if (suits_peers(planned.job)) add_peers(planned);
    if (planned.is_past_cache) add_variants(planned.job);
    if (planned.job.count == 1 && planned.job.op == operation::inverse) add_camera(planned.job);
  }

  std::vector<table> tables() const { return {vendor_, peers_, camera_, data_, variants_, times_}; }

 private:
  figure time(const benchmark_case& job, const std::string& who,
              launched how = launched::on_stream) const {
    if (who != "pytorch_magma") return timings_.nanoseconds(benchmark_name(job, who, how));
    const auto found = magma_.find(job.name());
    return found == magma_.end() ? std::nullopt : figure(found->second);
  }

  /// The faster of cuBLAS and cuSOLVER. Neither has determinants, so their factorisation alone
  /// counts.
  figure vendor_time(const benchmark_case& job) const {
    benchmark_case factorisation = job;
    if (job.op == operation::determinant || job.op == operation::slogdet) {
      factorisation.op = operation::lu_factor;
    } else if (job.op == operation::logdet_positive_definite) {
      factorisation.op = operation::cholesky;
    } else {
      return lesser(time(job, "cusolver"), lesser(time(job, "cublas"), time(job, "cublas_matinv")));
    }
    for (const planned_case& other : cases_) {
      if (other.is_past_cache && other.job.data == job.data &&
          other.job.job_name() == factorisation.job_name())
        return vendor_time(other.job);
    }
    return std::nullopt;
  }

  /// In picoseconds, since a small matrix takes a hundredth of a nanosecond.
  void add_times(const benchmark_case& job) {
    for (const char* who :
         {"checked", "unchecked", "copy", "cublas", "cublas_matinv", "cusolver", "pytorch_magma",
          "cusolverdx_block", "cusolverdx_thread", "cusolverdx_shared", "glm"}) {
      times_.add(job, who, ratio(time(job, who), 1e-3));
    }
  }

  void add_peers(const planned_case& planned) {
    const benchmark_case& job = planned.job;
    const figure ours = time(job, "checked");
    const auto percent_of_copy = [&](figure other) {
      return ratio(ratio(time(job, "copy"), other), 0.01);
    };
    const figure cusolverdx =
        lesser(time(job, "cusolverdx_block"),
               lesser(time(job, "cusolverdx_thread"), time(job, "cusolverdx_shared")));
    targets goals = targets_of(planned);
    if (job.n <= 8 && percent_of_copy(ours) >= floor_percent &&
        percent_of_copy(cusolverdx) >= floor_percent) {
      goals.over_cusolverdx.reset();
    }
    peers_.add(job, "% of copy", percent_of_copy(ours), goals.of_copy);
    const figure over_vendor = ratio(vendor_time(job), ours);
    peers_.add(job, "cuBLAS or cuSOLVER", over_vendor);
    if (planned.is_past_cache) vendor_.add(job, "checked", over_vendor, goals.over_vendor);
    // No target: PyTorch's pointer arrays are in pinned host memory, which slows MAGMA's kernels.
    peers_.add(job, "PyTorch's MAGMA", ratio(time(job, "pytorch_magma"), ours));
    peers_.add(job, "cuSolverDx", ratio(cusolverdx, ours), goals.over_cusolverdx);
    peers_.add(job, "glm", ratio(time(job, "glm"), ours));
  }

  void add_variants(const benchmark_case& job) {
    const figure ours = time(job, "checked");
    if (job.data != data_kind::gaussian) {
      benchmark_case gaussian = job;
      gaussian.data = data_kind::gaussian;
      data_.add(job, "checked", ratio(ours, time(gaussian, "checked")),
                at_most(limit_over_gaussian(job.data)));
      return;
    }
    for (const char* who : {"unchecked", "checked_columns", "unchecked_columns"}) {
      variants_.add(job, who, ratio(time(job, who), ours));
    }
    variants_.add(job, "run_time_order", ratio(time(job, "run_time_order"), ours), at_most(1.3));
    // Arrays of pointers have a run-time order.
    const figure packed = time(job, "run_time_order");
    variants_.add(job, "pointers over packed", ratio(time(job, "pointers"), packed ? packed : ours),
                  at_most(1.3));
  }

  void add_camera(const benchmark_case& job) {
    for (const launched how : {launched::on_stream, launched::in_graph}) {
      const std::string where = how == launched::in_graph ? " in a graph" : "";
      const figure empty = time(job, "empty", how);
      camera_.add(job, "empty" + where + ", ns", empty);
      camera_.add(job, "checked" + where, ratio(time(job, "checked", how), empty), at_most(1.2));
      camera_.add(job, "glm" + where, ratio(time(job, "glm", how), empty));
    }
  }

  const std::vector<planned_case>& cases_;
  const best_timings& timings_;
  const outside_timings& magma_;
  table vendor_{"vendor", "Checked pivlet's speed-up over cuBLAS or cuSOLVER", true};
  table data_{"data", "Time over that of a Gaussian batch", true};
  table peers_{"peers", "Checked pivlet's speed: as a share of a copy's, and over each peer's"};
  table camera_{"camera", "One camera's time, over an empty kernel's"};
  table variants_{"variants", "pivlet's time, over that of a checked, row-major, Gaussian batch"};
  table times_{"times", "Picoseconds for each matrix"};
};

}  // namespace

outside_timings read_outside_timings(const std::string& file_name) {
  std::ifstream file(file_name);
  if (!file) throw std::runtime_error("cannot read " + file_name);
  outside_timings timings;
  std::string name;
  bool has_time = true;
  while (has_time && file >> name) has_time = file >> timings[name] && timings[name] > 0;
  if (!has_time) throw std::runtime_error(file_name + " has no time after " + name);
  return timings;
}

std::vector<table> make_tables(const std::vector<planned_case>& cases, const best_timings& timings,
                               const outside_timings& magma) {
  tabulator all(cases, timings, magma);
  for (const planned_case& planned : cases) all.add(planned);
  return all.tables();
}

}  // namespace pivlet_benchmarks
