#include "cpu/contender.hpp"

#include <stdexcept>

namespace pivlet_benchmarks {

benchmark_case contender::view_of(const benchmark_case& job) const {
  if (is_pivlet() || !job.is_broadcast) return job;
  return {job.op, job.type, job.n, job.data, 1, static_cast<int>(job.count)};
}

std::vector<contender>& contenders() {
  static std::vector<contender> all;
  return all;
}

std::vector<std::string (*)()>& descriptions() {
  static std::vector<std::string (*)()> all;
  return all;
}

const contender* find_contender(const std::string& name, const benchmark_case& job) {
  for (const contender& each : contenders()) {
    if (each.name == name && each.takes(each.view_of(job))) return &each;
  }
  return nullptr;
}

std::shared_ptr<buffer> factors_by(const std::string& name, const batch& data) {
  if (!row_of(data.job.op).factorisation) return nullptr;
  const benchmark_case job = data.job.factorisation();
  const contender* const who = find_contender(name, job);
  if (who == nullptr) throw std::runtime_error(name + " has no " + job.job_name());
  auto factors = std::make_shared<buffer>(job.output_bytes());
  buffer statuses(static_cast<std::size_t>(job.count));
  who->set_up({{data.a, nullptr, factors->data(), statuses.data()}, job, 1})();
  return factors;
}

}  // namespace pivlet_benchmarks
