#include "cpu/runner.hpp"

#include <algorithm>
#include <deque>
#include <iostream>
#include <list>
#include <map>
#include <stdexcept>
#include <thread>
#include <utility>

#include "common/check.hpp"
#include "cpu/contender.hpp"
#include "cpu/resident_memory.hpp"

namespace pivlet_benchmarks {
namespace {

/// The least that one repetition lasts. Many short ones have a better chance of a quiet spell.
constexpr double repetition_seconds = 0.005;

/// A case's inputs, in each form that a contender asks for, and room for anyone's results.
class loaded_case {
 public:
  loaded_case(const benchmark_case& job, std::string data_folder)
      : job_(job),
        data_folder_(std::move(data_folder)),
        output_(job.output_bytes()),
        statuses_(static_cast<std::size_t>(job.count)) {}

  /// Sets the contender up, and runs it once. Throws if its results are wrong.
  task checked_task(const contender& who, int threads) {
    const workload& work = workload_for(who);
    output_.poison();
    statuses_.poison();
    task run = set_up(who, work, threads);
    run();
    if (who.kind == role::floor) return run;
    const std::string fault =
        find_fault(work, output_.data(), who.is_pivlet() ? statuses_.data() : nullptr,
                   who.kind == role::checked);
    if (!fault.empty()) throw std::runtime_error(fault);
    return run;
  }

 private:
  const workload& workload_for(const contender& who) {
    benchmark_case job = job_;
    if (who.kind == role::peer_without_pivoting && row_of(job.op).a == matrix_kind::general)
      job.data = data_kind::dominant;
    return forms_.try_emplace({who.layout, job.data}, job, who.layout, data_folder_).first->second;
  }

  task set_up(const contender& who, const workload& work, int threads) {
    const batch whole{
        {work.a(), work.b(), output_.data(), statuses_.data()}, who.view_of(job_), threads};
    if (threads == 1 || who.is_pivlet()) return who.set_up(whole);
    // Like pivlet, a peer starts its second thread in each call.
    return [first = who.set_up(share(whole, 0, job_.count / 2)),
            second = who.set_up(share(whole, job_.count / 2, job_.count))] {
      std::thread helper(std::cref(second));
      first();
      helper.join();
    };
  }

  /// For an operation with one output, and at most one input besides A.
  static batch share(batch part, std::int64_t first, std::int64_t last) {
    part.job.count = first;
    part.a = static_cast<const char*>(part.a) + part.job.a_bytes();
    part.b = static_cast<const char*>(part.b) + part.job.b_bytes();
    part.x = static_cast<char*>(part.x) + part.job.output_bytes();
    part.job.count = last - first;
    return part;
  }

  benchmark_case job_;
  std::string data_folder_;
  std::map<std::pair<matrix_layout, data_kind>, workload> forms_;
  buffer output_;
  buffer statuses_;
};

/// One contender on one case.
struct entry {
  const trial& group;
  std::size_t case_index;
  const contender& who;
  int threads;
  std::string fault = {};

  const benchmark_case& job() const { return group.cases[case_index]; }
  std::string name() const { return group.name_of(job(), who.name, threads); }
};

/// Holds the data of one trial at a time.
class stage {
 public:
  explicit stage(std::string data_folder) : data_folder_(std::move(data_folder)) {}

  void measure(benchmark::State& state, entry& turn) {
    const task& run = task_of(turn);
    if (!turn.fault.empty()) return state.SkipWithError(turn.fault.c_str());
    const auto time = [&] {
      for ([[maybe_unused]] auto iteration : state) run();
    };
    if (turn.group.part == section::scaling && turn.who.is_pivlet()) {
      if (const auto extra = extra_memory_of(time)) state.counters[extra_memory_counter] = *extra;
    } else {
      time();
    }
    // With one matrix, the time is for each right-hand side.
    count_matrices(state, turn.job().count == 1 ? turn.job().columns : turn.job().count);
  }

 private:
  const task& task_of(entry& turn) {
    if (current_ != &turn.group) {
      std::cerr << to_string(turn.group.part) << '/' << turn.group.cases.front().job_name() << '\n';
      tasks_.clear();
      cases_.clear();
      for (const benchmark_case& job : turn.group.cases) cases_.emplace_back(job, data_folder_);
      current_ = &turn.group;
    }
    const auto [place, is_new] = tasks_.try_emplace(&turn);
    try {
      if (is_new) place->second = cases_[turn.case_index].checked_task(turn.who, turn.threads);
    } catch (const std::runtime_error& failure) {
      turn.fault = failure.what();
    }
    return place->second;
  }

  std::string data_folder_;
  const trial* current_ = nullptr;
  std::deque<loaded_case> cases_;
  std::map<const entry*, task> tasks_;
};

std::list<entry> entries_of(const trial& group) {
  std::list<entry> entries;
  for (const std::string& name : group.contenders) {
    for (std::size_t index = 0; index < group.cases.size(); ++index) {
      const contender* const who = find_contender(name, group.cases[index]);
      for (int threads = 1; who != nullptr && threads <= group.most_threads(); ++threads) {
        entries.push_back({group, index, *who, threads});
      }
    }
  }
  return entries;
}

/// A pass that takes a good part of a second averages the noise by itself, and gets fewer rounds.
int rounds_for(const trial& group, int rounds) {
  const benchmark_case& job = group.cases.front();
  const bool is_slow = job.n >= 512 || job.a_bytes() >= (std::size_t{64} << 20);
  return is_slow ? (rounds + 2) / 3 : rounds;
}

}  // namespace

std::vector<std::string> run_plan(const std::vector<trial>& plan, const std::string& data_folder,
                                  int rounds, best_timings& timings) {
  stage data(data_folder);
  std::list<entry> registered;
  for (const trial& group : plan) {
    std::list<entry> entries = entries_of(group);
    for (int round = 0; round < rounds_for(group, rounds); ++round) {
      for (entry& each : entries) {
        const auto measure = [&](benchmark::State& state) { data.measure(state, each); };
        auto* const turn = benchmark::RegisterBenchmark(each.name().c_str(), measure);
        if (is_quick_build) {
          turn->Iterations(1);
        } else {
          turn->MinTime(repetition_seconds);
        }
        // Elsewhere the thread's own clock serves, which other programs disturb less.
        if (group.part == section::threads) turn->UseRealTime();
      }
    }
    registered.splice(registered.end(), entries);
  }
  const std::size_t selected = benchmark::RunSpecifiedBenchmarks(&timings);
  benchmark::ClearRegisteredBenchmarks();
  if (selected == 0) throw std::runtime_error("the filter selects no benchmark");

  std::vector<std::string> faults;
  for (const entry& each : registered) {
    if (!each.fault.empty()) faults.push_back(each.name() + ": " + each.fault);
  }
  return faults;
}

}  // namespace pivlet_benchmarks
