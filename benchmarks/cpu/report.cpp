#include "cpu/report.hpp"

#include <algorithm>
#include <functional>

#include "common/calls.hpp"
#include "cpu/contenders/forms.hpp"
#include "cpu/runner.hpp"
#include "cpu/targets.hpp"

namespace pivlet_benchmarks {
namespace {

using figure = std::optional<double>;
using names = std::vector<std::string>;

/// One case of a trial, with its timings.
struct timed_case {
  const trial& group;
  const benchmark_case& job;
  const best_timings& timings;

  figure time(const std::string& who) const { return time_of(job, who); }
  figure time_of(const benchmark_case& other, const std::string& who) const {
    return timings.nanoseconds(group.name_of(other, who, group.most_threads()));
  }
  figure fastest(const names& all) const {
    figure least;
    for (const std::string& who : all) {
      if (const figure own = time(who); own && (!least || *own < *least)) least = own;
    }
    return least;
  }
};

class report {
 public:
  report(const std::vector<trial>& plan, const best_timings& timings) {
    for (const trial& group : plan) {
      for (const benchmark_case& job : group.cases) cases_.push_back({group, job, timings});
    }
  }

  std::vector<table> tables() && {
    add_headlines();
    add_against_peers();
    add_data();
    add_against_mkl();
    add_forms();
    add_detours();
    add_other_families();
    add_batches();
    add_solves("checked");
    add_solves("unchecked");
    add("times", "Nanoseconds for each matrix, or with one matrix for each right-hand side", {},
        [](table& out, const timed_case& at) {
          for (const std::string& who : at.group.contenders) out.add(at.job, who, at.time(who));
        });
    return std::move(tables_);
  }

 private:
  using filler = std::function<void(table&, const timed_case&)>;

  /// From the cases of those sections, or with none of all.
  table& add(const std::string& name, const std::string& title, const std::vector<section>& parts,
             const filler& fill) {
    table& out = tables_.emplace_back(table{name, title});
    for (const timed_case& at : cases_) {
      if (parts.empty() || std::count(parts.begin(), parts.end(), at.group.part) != 0)
        fill(out, at);
    }
    return out;
  }

  /// A table of operation against order: the fastest time of `top`, over that of `bottom`.
  void add_ratios(const std::string& name, const std::string& title, section part, const names& top,
                  const std::string& bottom, std::optional<target> goal = std::nullopt) {
    add(name, title, {part}, [&](table& out, const timed_case& at) {
      out.add(at.job, bottom, ratio(at.fastest(top), at.time(bottom)), goal);
    }).is_by_order = true;
  }

  void add_headlines() {
    for (const element_type type : {element_type::real_float, element_type::real_double}) {
      const std::string name = to_string(type);
      add(name,
          "Speed-up over Eigen's fixed-size forms: " + name +
              ", Gaussian, in the cache, column-major, checked",
          {section::small},
          [&](table& out, const timed_case& at) {
            if (at.job.type != type) return;
            out.add(at.job, "eigen_fixed", ratio(at.time("eigen_fixed"), at.time("checked")),
                    target_over_fixed_eigen(at.job));
          })
          .is_by_order = true;
    }
  }

  void add_against_peers() {
    const names dynamic = {"eigen_dynamic", "lapack"};
    const names all = {"eigen_fixed", "eigen_dynamic", "lapack"};
    const std::string title = "Speed-up over the faster of Eigen and LAPACK: ";
    const target goal = at_least(parity);
    add("run_time", title + "run-time orders", {section::small, section::odd},
        [&](table& out, const timed_case& at) {
          const figure ours = at.time(at.group.part == section::odd ? "checked" : "run_time");
          out.add(at.job, "run_time", ratio(at.fastest(dynamic), ours), goal);
        })
        .is_by_order = true;
    add_ratios("pointers", title + "arrays of pointers, with run-time orders", section::small,
               dynamic, "pointers", goal);
    add_ratios("complex", title + "complex", section::complex, all, "checked", goal);
    add_ratios("large", title + "orders above 32", section::large, all, "checked", goal);
    add("one_matrix", "One matrix and many right-hand sides: speed-up over each peer",
        {section::one_matrix}, [&](table& out, const timed_case& at) {
          const figure ours = at.time("checked");
          const bool is_image = at.job.columns == image_pixels;
          const auto over_lapack =
              is_image ? std::optional(at_least(many_columns_target)) : std::nullopt;
          out.add(at.job, "the faster", ratio(at.fastest(all), ours), goal);
          out.add(at.job, "lapack", ratio(at.time("lapack"), ours), over_lapack);
          out.add(at.job, "lapack, by row-major pivlet",
                  ratio(at.time("lapack"), at.time("row_major")), over_lapack);
        });
  }

  void add_data() {
    add("data", "Time over that of a Gaussian batch", {section::data},
        [](table& out, const timed_case& at) {
          if (at.job.data == data_kind::gaussian) return;
          const figure cost =
              ratio(at.time("checked"), at.time_of(at.group.cases.front(), "checked"));
          out.add(at.job, "checked", cost, at_most(limit_over_gaussian(at.job.data)));
        })
        .is_by_order = true;
  }

  void add_against_mkl() {
    const std::string title = " pivlet's speed-up over MKL's ";
    const std::string compact = "compact routines, which do not pivot; packing is on the clock";
    add_ratios("mkl_compact_unchecked", "Unchecked" + title + compact, section::small,
               {"mkl_compact"}, "unchecked", at_least(1));
    add_ratios("mkl_compact", "Checked" + title + compact, section::small, {"mkl_compact"},
               "checked");
    add_ratios("mkl_batch", "Checked" + title + "batch routines", section::small, {"mkl_batch"},
               "checked");
  }

  void add_forms() {
    add("run_time_cost", "Time with a run-time order over a static one", {section::small},
        [](table& out, const timed_case& at) {
          if (!has_static_form(at.job.op, at.job.type, at.job.n, at.job.columns)) return;
          out.add(at.job, "run_time", ratio(at.time("run_time"), at.time("checked")),
                  at_most(most_for_flexibility));
        })
        .is_by_order = true;
    add_ratios("pointers_cost", "Time with arrays of pointers over a packed batch", section::small,
               {"pointers"}, "run_time", at_most(most_for_flexibility));
    add_ratios("row_major_cost", "Time row-major over column-major", section::small, {"row_major"},
               "checked");
  }

  /// The time of the detour's calls, on matrices of the same type and order.
  figure time_of_detour(const timed_case& at, const detour& way, const std::string& who) const {
    double total = 0;
    for (const operation op : way.through) {
      const auto step = std::find_if(cases_.begin(), cases_.end(), [&](const timed_case& other) {
        return other.group.part == at.group.part && other.job.op == op &&
               other.job.type == at.job.type && other.job.n == at.job.n && other.job.columns == 1 &&
               !other.job.is_transposed;
      });
      const figure time = step == cases_.end() ? std::nullopt : step->time(who);
      if (!time) return std::nullopt;
      total += *time;
    }
    return total;
  }

  void add_detours() {
    add("detours", "Time over that of a detour through other calls, with run-time orders",
        {section::small, section::large},
        [&](table& out, const timed_case& at) {
          const std::string who = at.group.part == section::small ? "run_time" : "checked";
          figure fastest;
          for (const detour& way : detours) {
            if (way.op != at.job.op || way.columns != at.job.columns) continue;
            if (const figure own = time_of_detour(at, way, who);
                own && (!fastest || *own < *fastest))
              fastest = own;
          }
          out.add(at.job, who, ratio(at.time(who), fastest), at_most(1));
        })
        .is_by_order = true;
  }

  void add_other_families() {
    add("gradients", "Gradients: nanoseconds for each matrix", {section::gradients},
        [](table& out, const timed_case& at) { out.add(at.job, "checked", at.time("checked")); })
        .is_by_order = true;
    add("decompositions", "Decompositions: speed-up over Eigen's fixed-size forms",
        {section::decompositions},
        [](table& out, const timed_case& at) {
          out.add(at.job, "eigen_fixed", ratio(at.time("eigen_fixed"), at.time("checked")),
                  target_over_fixed_eigen(at.job));
        })
        .is_by_order = true;
    add_ratios("decompositions_run_time",
               "Speed-up over the faster of Eigen and LAPACK: decompositions, run-time extents",
               section::decompositions, {"eigen_dynamic", "lapack"}, "run_time", at_least(parity));
    add("tiny", "Tiny matrices: speed-up over each peer", {section::tiny},
        [](table& out, const timed_case& at) {
          for (const std::string peer : {"eigen_fixed", "eigen_direct", "lapack", "glm"}) {
            out.add(at.job, peer, ratio(at.time(peer), at.time("checked")),
                    peer == "eigen_fixed" ? target_of_decomposition(at.job) : std::nullopt);
          }
        });
  }

  void add_batches() {
    add("out_of_cache", "Out of the cache: speed-up over each peer", {section::out_of_cache},
        [](table& out, const timed_case& at) {
          for (const char* peer : {"eigen_fixed", "eigen_dynamic", "glm", "copy"})
            out.add(at.job, peer, ratio(at.time(peer), at.time("checked")));
        });
    add("threads", "Two threads: speed-up over one", {section::threads},
        [](table& out, const timed_case& at) {
          for (const std::string& who : at.group.contenders) {
            const figure alone = at.timings.nanoseconds(at.group.name_of(at.job, who, 1));
            const bool is_pivlet = who == "checked" || who == "unchecked";
            out.add(at.job, who, ratio(alone, at.time(who)),
                    is_pivlet ? std::optional(at_least(two_threads_target)) : std::nullopt);
          }
        });
    add("scaling",
        "Time for each matrix over that in a batch a tenth the size, and KiB that a call adds to "
        "the peak resident memory",
        {section::scaling}, [](table& out, const timed_case& at) {
          benchmark_case smaller = at.job;
          smaller.count /= 10;
          out.add(at.job, "KiB",
                  at.timings.least(at.group.name_of(at.job, "checked", 1), extra_memory_counter),
                  at_most(most_extra_kibibytes));
          for (const std::string& who : at.group.contenders)
            out.add(at.job, who, ratio(at.time(who), at.time_of(smaller, who)));
        });
  }

  /// What plot_ratios.py draws.
  void add_solves(const std::string& mode) {
    add("solves_" + mode, "Solves: speed-up of " + mode + " pivlet over each peer",
        {section::small, section::complex, section::large}, [&](table& out, const timed_case& at) {
          if (at.job.op != operation::solve || !at.job.is_plain()) return;
          out.add(at.job, "eigen_best",
                  ratio(at.fastest({"eigen_fixed", "eigen_dynamic"}), at.time(mode)));
          out.add(at.job, "lapack", ratio(at.time("lapack"), at.time(mode)));
        });
  }

  std::vector<timed_case> cases_;
  std::vector<table> tables_;
};

}  // namespace

std::vector<table> make_tables(const std::vector<trial>& plan, const best_timings& timings) {
  return report(plan, timings).tables();
}

}  // namespace pivlet_benchmarks
