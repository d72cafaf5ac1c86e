#include "cpu/runner.hpp"

#include <algorithm>
#include <cstring>
#include <deque>
#include <iostream>
#include <list>
#include <stdexcept>
#include <thread>

#include "common/workload.hpp"
#include "cpu/contenders.hpp"
#include "cpu/resident_memory.hpp"

namespace pivlet_benchmarks {
namespace {

/// The least that one repetition lasts. Many short ones have a better chance of a quiet spell.
constexpr double repetition_seconds = 0.005;

bool is_pivlet(const contender& who) {
  return who.kind == role::checked || who.kind == role::unchecked;
}

/// A case's inputs, and room for any contender's results.
class loaded_case {
 public:
  loaded_case(const benchmark_case& job, const std::string& data_folder)
      : work_(job, data_folder),
        output_(std::max(job.moved_bytes() / 2, job.output_bytes())),
        statuses_(static_cast<std::size_t>(job.count)) {}

  /// Like pivlet, a peer starts its second thread in each call.
  void run(const contender& who, int threads) {
    const std::int64_t count = work_.job().count;
    if (threads == 1 || is_pivlet(who)) {
      who.run(share(who, 0, count, threads));
      return;
    }
    std::thread helper(who.run, share(who, count / 2, count, 1));
    who.run(share(who, 0, count / 2, 1));
    helper.join();
  }

  /// Returns what is wrong with the contender's results, or "".
  std::string check(const contender& who, int threads) {
    if (who.kind == role::column_major_peer && !column_major_) {
      column_major_ = column_major_matrices(work_);
    }
    output_.poison();
    statuses_.poison();
    run(who, threads);
    if (who.kind == role::floor) {
      return std::memcmp(output_.data(), work_.a(), output_.bytes()) == 0 ? "" : "the copy differs";
    }
    if (who.kind == role::column_major_peer) transpose_outputs(work_.job(), output_.data());
    return find_fault(work_, output_.data(), is_pivlet(who) ? statuses_.data() : nullptr,
                      who.kind == role::checked);
  }

 private:
  batch share(const contender& who, std::int64_t first, std::int64_t last, int threads) {
    benchmark_case before = work_.job();
    before.count = first;
    const bool copies = who.kind == role::floor;
    const std::size_t copied = before.moved_bytes() / 2;
    const void* a =
        who.kind == role::column_major_peer && column_major_ ? column_major_->data() : work_.a();
    return {before.n,
            last - first,
            static_cast<const char*>(a) + (copies ? copied : before.a_bytes()),
            static_cast<const char*>(work_.b()) + before.b_bytes(),
            static_cast<char*>(output_.data()) + (copies ? copied : before.output_bytes()),
            static_cast<char*>(statuses_.data()) + first,
            threads};
  }

  workload work_;
  std::optional<buffer> column_major_;
  buffer output_;  // For the results, or for the copy.
  buffer statuses_;
};

/// One contender on one case.
struct entry {
  const trial& group;
  std::size_t case_index;
  const contender& who;
  int threads;
  std::optional<std::string> fault = std::nullopt;  ///< Nothing until it has been checked.

  const benchmark_case& job() const { return group.cases[case_index]; }
  std::string name() const { return group.name_of(job(), who.name, threads); }
};

/// Holds the data of one trial at a time.
class stage {
 public:
  explicit stage(std::string data_folder) : data_folder_(std::move(data_folder)) {}

  void measure(benchmark::State& state, entry& item) {
    loaded_case& data = load(item);
    const auto run = [&] { data.run(item.who, item.threads); };
    if (!item.fault) item.fault = data.check(item.who, item.threads);
    if (!item.fault->empty()) {
      state.SkipWithError(item.fault->c_str());
      return;
    }
    if (item.group.part == section::scaling && is_pivlet(item.who)) {
      if (const auto extra = extra_memory_of([&] { time(state, run); })) {
        state.counters[extra_memory_counter] = *extra;
      }
    } else {
      time(state, run);
    }
    count_matrices(state, item.job().count);
  }

 private:
  template <class Run>
  static void time(benchmark::State& state, const Run& run) {
    for ([[maybe_unused]] auto iteration : state) run();
  }

  loaded_case& load(const entry& item) {
    if (current_ != &item.group) {
      std::cerr << to_string(item.group.part) << '/' << item.group.cases.back().name() << '\n';
      cases_.clear();
      for (const benchmark_case& job : item.group.cases) cases_.emplace_back(job, data_folder_);
      current_ = &item.group;
    }
    return cases_[item.case_index];
  }

  std::string data_folder_;
  const trial* current_ = nullptr;
  std::deque<loaded_case> cases_;
};

std::list<entry> entries_of(const trial& group, const contender_list& all) {
  std::list<entry> entries;
  for (const std::string& name : group.contenders) {
    for (std::size_t index = 0; index < group.cases.size(); ++index) {
      const benchmark_case& job = group.cases[index];
      const auto who = std::find_if(all.begin(), all.end(), [&](const contender& each) {
        return each.name == name && each.op == job.op && each.type == job.type &&
               (each.n == job.n || each.n == any_order);
      });
      for (int threads = 1; who != all.end() && threads <= group.most_threads(); ++threads) {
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
  contender_list all;
  add_pivlet(all);
  add_eigen(all);
  add_lapack(all);
  add_others(all);

  stage data(data_folder);
  std::list<entry> registered;
  for (const trial& group : plan) {
    std::list<entry> entries = entries_of(group, all);
    for (int round = 0; round < rounds_for(group, rounds); ++round) {
      for (entry& item : entries) {
        const auto measure = [&](benchmark::State& state) { data.measure(state, item); };
        auto* const turn = benchmark::RegisterBenchmark(item.name().c_str(), measure);
        turn->MinTime(repetition_seconds);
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
  for (const entry& item : registered) {
    if (item.fault && !item.fault->empty()) faults.push_back(item.name() + ": " + *item.fault);
  }
  return faults;
}

}  // namespace pivlet_benchmarks
