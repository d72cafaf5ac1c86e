#include "common/case.hpp"

namespace pivlet_benchmarks {
namespace {

template <class Items>
std::vector<operand> lay_out(const benchmark_case& job, const Items& kinds) {
  std::vector<operand> parts;
  for (const item kind : kinds) {
    if (kind == item::none) break;
    const int rows = kind == item::scalar || kind == item::real_scalar ? 1 : rows_of(kind, job.n);
    const int columns = kind == item::matrix ? job.n : kind == item::rhs ? job.columns : 1;
    std::size_t bytes = kind == item::pivots ? sizeof(int) : job.element_bytes();
    if (kind == item::real_scalar && !is_real(job.type)) bytes /= 2;
    bytes *= static_cast<std::size_t>(rows * columns);
    const std::size_t offset = parts.empty() ? 0 : parts.back().end;
    parts.push_back(
        {kind, rows, columns, bytes, offset, offset + bytes * static_cast<std::size_t>(job.count)});
  }
  return parts;
}

std::size_t total_bytes(const std::vector<operand>& parts) {
  return parts.empty() ? 0 : parts.back().end;
}

}  // namespace

const char* to_string(data_kind data) {
  constexpr const char* names[] = {"gaussian",    "doubtful", "dominant", "block_triangular",
                                   "banded",      "sparse",   "unit_b",   "sparse_unit_b",
                                   "mixed_units", "thin_100", "thin_300", "thin_1000",
                                   "poses",       "pele"};
  return names[static_cast<int>(data)];
}

std::size_t benchmark_case::element_bytes() const {
  return with_type(type, [](auto zero) { return sizeof(zero); });
}

std::vector<operand> benchmark_case::inputs() const { return lay_out(*this, row_of(op).inputs); }
std::vector<operand> benchmark_case::outputs() const { return lay_out(*this, row_of(op).outputs); }
std::size_t benchmark_case::b_bytes() const { return total_bytes(inputs()); }
std::size_t benchmark_case::output_bytes() const { return total_bytes(outputs()); }

std::size_t benchmark_case::moved_bytes() const {
  const std::size_t matrices =
      row_of(op).factorisation ? factorisation().output_bytes() : a_bytes();
  return matrices + b_bytes() + output_bytes();
}

std::string benchmark_case::call_name() const {
  return to_string(op) + (columns == 1 ? "" : "_x" + std::to_string(columns)) +
         (is_transposed ? "_transposed" : "") + (is_broadcast ? "_broadcast" : "");
}

std::string benchmark_case::job_name() const {
  return call_name() + "/" + to_string(type) + "/" + std::to_string(n);
}

std::string benchmark_case::name() const {
  return job_name() + "/" + to_string(data) + "/" + std::to_string(count);
}

}  // namespace pivlet_benchmarks
