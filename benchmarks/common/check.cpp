#include "common/check.hpp"

#include <algorithm>
#include <cstring>

#include "common/judge.hpp"
#include "pivlet/status.hpp"

namespace pivlet_benchmarks {
namespace {

using pivlet::status;

bool is_allowed(status verdict, flaw kind, const benchmark_case& job, bool checked) {
  const status failure =
      is_positive_definite(job.op) ? status::not_positive_definite : status::singular;
  if (!checked) return verdict == status::ok || (kind != flaw::none && verdict == failure);
  if (kind == flaw::not_a_number) return verdict == status::non_finite;
  if (kind != flaw::none) {
    return verdict == status::ill_conditioned || verdict == status::singular ||
           verdict == failure || (verdict == status::ok && kind == flaw::nearly_singular);
  }
  return verdict == status::ok || (!is_from_files(job.data) && verdict == status::ill_conditioned);
}

/// How many sound matrices may be called ill-conditioned. In float, the share of random ones that
/// are grows with the order.
std::int64_t most_ill_conditioned(const workload& work) {
  const benchmark_case& job = work.job();
  if (thinness_of(job.data) > 0) return job.count;
  const std::int64_t copies = (job.count - 1) / work.distinct() + 1;
  // Twice the share that docs/reference/lu.md gives: it must allow for the worst factors.
  const std::int64_t refused = row_of(job.op).factorisation == operation::lu_factor
                                   ? job.count * job.n * job.n / 100'000
                                   : 0;
  return copies + job.count * job.n / 4096 + refused;
}

template <class T>
std::string find_fault_in(const workload& work, const char* output, const status* verdicts,
                          bool checked) {
  const benchmark_case& job = work.job();
  const judge<T> results(work, output);
  const std::vector<operand> parts = job.outputs();
  // A repeated matrix's first copy has been judged already.
  const auto repeats_first_copy = [&](std::int64_t index) {
    const auto is_same = [&](const operand& part) {
      const auto start = [&](std::int64_t i) {
        return output + part.offset + part.item_bytes * static_cast<std::size_t>(i);
      };
      return std::memcmp(start(index), start(index % work.distinct()), part.item_bytes) == 0;
    };
    return index >= work.distinct() && std::all_of(parts.begin(), parts.end(), is_same);
  };

  std::int64_t ill_conditioned = 0;
  for (std::int64_t i = 0; i < job.count; ++i) {
    const flaw kind = work.flaw_of(i);
    const status verdict = verdicts != nullptr ? verdicts[i] : status::ok;
    if (!is_allowed(verdict, kind, job, checked)) {
      return "matrix " + std::to_string(i) + " has the status " + pivlet::to_string(verdict);
    }
    const bool must_be_right = kind == flaw::none || (checked && verdict == status::ok);
    if (must_be_right && !repeats_first_copy(i) && !results.accepts(i, verdict == status::ok)) {
      return "matrix " + std::to_string(i) + " has a wrong result";
    }
    if (kind == flaw::none && verdict != status::ok) ++ill_conditioned;
  }
  if (ill_conditioned > most_ill_conditioned(work)) {
    return std::to_string(ill_conditioned) + " sound matrices are called ill_conditioned";
  }
  return "";
}

}  // namespace

std::string find_fault(const workload& work, const void* output, const void* statuses,
                       bool checked) {
  return with_type(work.job().type, [&](auto zero) {
    return find_fault_in<decltype(zero)>(work, static_cast<const char*>(output),
                                         static_cast<const status*>(statuses), checked);
  });
}

}  // namespace pivlet_benchmarks
