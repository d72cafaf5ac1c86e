#include "gpu/measure.hpp"

#include <algorithm>
#include <fstream>
#include <iostream>
#include <map>
#include <memory>

namespace pivlet_benchmarks {
namespace {

constexpr int repetitions = 3;
constexpr double seconds_per_repetition = 0.01;
/// So many calls share one pair of events, which cost a few microseconds themselves.
constexpr std::size_t most_sets = 64;

const cudaDeviceProp& card() {
  static const cudaDeviceProp device = current_device();
  return device;
}

std::size_t bytes_past_cache() { return 8 * static_cast<std::size_t>(card().l2CacheSize); }

std::size_t sets_for(const benchmark_case& job, const run_settings& settings) {
  if (settings.is_rehearsal) return job.count == 1 ? 2 : 1;
  const std::size_t wanted = (bytes_past_cache() - 1) / job.moved_bytes() + 1;
  return std::min(wanted, most_sets);
}

/// A contender whose results have been checked.
class trial {
 public:
  trial(const device_batch& batch, const contender& who, launched how)
      : batch_(batch), runner_(who.set_up(batch)) {
    if (how == launched::in_graph) capture();
    batch.poison_outputs();
    runner_->restore();
    enqueue();
    runner_->gather();
    require(cudaStreamSynchronize(batch.stream()));
    const std::string fault = who.has_results ? batch.find_fault(who.layout, who.statuses) : "";
    if (!fault.empty()) throw std::runtime_error(fault);
  }

  /// For one call on each set.
  double seconds() {
    // Either way, the GPU is still busy while the first timed call is enqueued.
    if (!runner_->restore()) runner_->run(batch_.sets() - 1);
    require(cudaEventRecord(start_.get(), batch_.stream()));
    enqueue();
    require(cudaEventRecord(stop_.get(), batch_.stream()));
    require(cudaEventSynchronize(stop_.get()));
    float milliseconds = 0;
    require(cudaEventElapsedTime(&milliseconds, start_.get(), stop_.get()));
    return double{milliseconds} / 1000;
  }

 private:
  using event = owned<cudaEvent_t, cudaEventDestroy>;
  static event make_event() { return create<cudaEvent_t, cudaEventDestroy>(cudaEventCreate); }

  void enqueue() {
    if (graph_) return require(cudaGraphLaunch(graph_.get(), batch_.stream()));
    for (std::size_t set = 0; set < batch_.sets(); ++set) runner_->run(set);
  }

  void capture() {
    require(cudaStreamBeginCapture(batch_.stream(), cudaStreamCaptureModeThreadLocal));
    enqueue();
    cudaGraph_t captured = nullptr;
    require(cudaStreamEndCapture(batch_.stream(), &captured));
    const owned<cudaGraph_t, cudaGraphDestroy> owner(captured);
    graph_ = create<cudaGraphExec_t, cudaGraphExecDestroy>(cudaGraphInstantiateWithFlags, captured,
                                                           0ULL);
  }

  const device_batch& batch_;
  std::unique_ptr<runner> runner_;
  owned<cudaGraphExec_t, cudaGraphExecDestroy> graph_;
  event start_ = make_event();
  event stop_ = make_event();
};

/// Google Benchmark calls a benchmark several times, and the set-up is kept between the calls.
struct progress {
  std::unique_ptr<device_batch> batch;
  std::unique_ptr<trial> latest;
  std::string latest_name;
  std::map<std::string, std::string> faults;
} so_far;

void measure(benchmark::State& state, const benchmark_case& job, const contender& who,
             const run_settings& settings, launched how) {
  const std::string name = benchmark_name(job, who.name, how);
  try {
    if (so_far.faults.count(name) != 0) throw std::runtime_error(so_far.faults[name]);
    if (so_far.latest_name != name) {
      so_far.latest.reset();
      so_far.latest_name = name;
      if (!so_far.batch || so_far.batch->job().name() != job.name()) {
        so_far.batch.reset();  // Two might not fit.
        so_far.batch =
            std::make_unique<device_batch>(job, sets_for(job, settings), settings.data_folder);
      }
      so_far.latest = std::make_unique<trial>(*so_far.batch, who, how);
    }
    for ([[maybe_unused]] const auto iteration : state) {
      state.SetIterationTime(so_far.latest->seconds());
    }
    count_matrices(state, job.count * static_cast<std::int64_t>(sets_for(job, settings)));
  } catch (const std::exception& failure) {
    if (so_far.faults.emplace(name, failure.what()).second) {
      std::cerr << "FAILED " << name << ": " << failure.what() << '\n';
    }
    state.SkipWithError(failure.what());
  }
}

}  // namespace

bool read_value(const std::string& argument, const std::string& prefix, std::string& value) {
  if (argument.rfind(prefix, 0) != 0) return false;
  value = argument.substr(prefix.size());
  return true;
}

bool read_setting(const std::string& argument, run_settings& settings) {
  if (argument == "--rehearse") return settings.is_rehearsal = true;
  return read_value(argument, "--data=", settings.data_folder) ||
         read_value(argument, "--csv=", settings.csv_file);
}

std::int64_t count_past_cache(const benchmark_case& job, const run_settings& settings) {
  if (settings.is_rehearsal) return job.n <= 4 ? 64 : job.n <= 32 ? 8 : 2;
  benchmark_case sized = job;
  sized.count = 2;
  while (sized.count < 4 * card().multiProcessorCount || sized.moved_bytes() < bytes_past_cache()) {
    sized.count *= 2;
  }
  // Two layouts of the inputs, factors or a peer's copy, and the outputs must fit, with a
  // workspace.
  while (sized.count > 2 && 8 * sized.a_bytes() > card().totalGlobalMem) sized.count /= 2;
  return sized.count;
}

std::string benchmark_name(const benchmark_case& job, const std::string& who, launched how) {
  return job.name() + "/" + who + (how == launched::in_graph ? "/graph" : "");
}

void add_benchmark(const benchmark_case& job, const contender& who, const run_settings& settings,
                   launched how) {
  auto* const added = benchmark::RegisterBenchmark(
      benchmark_name(job, who.name, how).c_str(),
      [=](benchmark::State& state) { measure(state, job, who, settings, how); });
  added->UseManualTime();
  if (settings.is_rehearsal) {
    added->Iterations(1);
  } else {
    added->MinTime(seconds_per_repetition)->Repetitions(repetitions);
  }
}

bool run_benchmarks(best_timings& timings) {
  const std::size_t count = benchmark::RunSpecifiedBenchmarks(&timings);
  so_far.latest.reset();
  so_far.batch.reset();
  std::cout << count << " benchmarks, of which " << so_far.faults.size() << " failed.\n";
  return count > 0 && so_far.faults.empty();
}

std::string describe_run(const run_settings& settings) {
  return settings.is_rehearsal ? "A rehearsal: no figure here is a timing" : card().name;
}

void save_figures(const std::vector<table>& tables, const run_settings& settings) {
  if (settings.csv_file.empty()) return;
  std::ofstream file(settings.csv_file);
  write_csv(file, tables, describe_run(settings));
  if (!file.flush()) throw std::runtime_error("cannot write " + settings.csv_file);
}

int run_program(int count, char** arguments, void (*print_help)(),
                int (*run)(const std::vector<std::string>&)) {
  benchmark::Initialize(&count, arguments, print_help);
  try {
    return run({arguments + 1, arguments + count});
  } catch (const std::exception& failure) {
    std::cerr << arguments[0] << ": " << failure.what() << '\n';
    return 2;
  }
}

}  // namespace pivlet_benchmarks
