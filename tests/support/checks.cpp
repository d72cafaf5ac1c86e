#include "support/checks.hpp"

#include <algorithm>
#include <cmath>
#include <sstream>

namespace pivlet_test {
namespace {

using pivlet::status;

// The contract's "modest multiple" of the condition number times the roundoff, for each row.
constexpr int error_multiple_per_row = 4;

template <class... Parts>
std::string words(const Parts&... parts) {
  std::ostringstream text;
  text.precision(17);
  (text << ... << parts);
  return text.str();
}

template <class T>
std::string accuracy_fault(shape size, const sample<T>& s, const outcome<T>& result, bool checked) {
  if (result.status != status::ok) return "should be ok";
  long double bound = error_multiple_per_row * size.n * s.condition * unit_roundoff<T>;
  // Bare cofactors lose the condition number again when two singular values are small.
  if (size.op == operation::inverse && !checked) bound *= s.condition;
  for (std::size_t k = 0; k < s.exact.size(); ++k) {
    if (std::abs(result.values[k] - s.exact[k]) <= bound * s.magnitude[k]) continue;
    return words("entry ", k, " is ", result.values[k], " and should be ", s.exact[k]);
  }
  return "";
}

template <class T>
std::string status_fault(const shape& size, const sample<T>& s, const outcome<T>& result,
                         bool checked) {
  const auto unless = [](bool right, const char* fault) { return right ? "" : fault; };
  if (s.what == kind::regular || (checked && s.what == kind::badly_scaled)) {
    return accuracy_fault(size, s, result, checked);
  }
  if (s.what == kind::zero_row || s.what == kind::zero_column) {
    return unless(result.status == status::singular, "should be singular");
  }
  if (!checked) {
    return unless(result.status == status::ok || result.status == status::singular,
                  "unchecked, should be ok or singular");
  }
  if (s.what == kind::rank_deficient) {
    return unless(result.status == status::singular || result.status == status::ill_conditioned,
                  "should be singular or ill-conditioned");
  }
  return unless(result.status == status::non_finite, "should be non-finite");
}

template <class T>
std::string output_fault(const outcome<T>& result, const setup& how) {
  const bool failed = result.status == status::singular || result.status == status::non_finite;
  for (const T value : result.values) {
    if (failed && !(how.fill_failed ? value == fill_value : std::isnan(value))) {
      return words("holds ", value, " in place of the fill");
    }
    if (!failed && how.checked && !std::isfinite(value)) return words("holds ", value);
  }
  return "";
}

bool contains(const std::vector<int>& sizes, int n) {
  return std::find(sizes.begin(), sizes.end(), n) != sizes.end();
}

template <class T>
bool takes(const backend<T>& where, shape size, const setup& how) {
  const bool has_matrix_b = size.op == operation::solve && size.columns > 1;
  if (!where.by_value()) return !has_matrix_b;
  if (how.views != view_types::row_major || how.ignore_status) return false;
  if (size.op == operation::inverse) return size.n >= 2 && size.n <= 4;
  const bool needs_showcase = has_matrix_b || how.fill_failed;
  return contains(needs_showcase ? to_vector(showcase_sizes{}) : where.by_value_sizes, size.n);
}

}  // namespace

std::vector<setup> both_modes(setup how) {
  std::vector<setup> modes(2, how);
  modes[0].checked = true;
  modes[1].checked = false;
  return modes;
}

std::string describe(const std::string& backend_name, const shape& size, const setup& how) {
  return words(backend_name, size.op == operation::solve ? ", solve " : ", inverse ", size.n,
               how.checked ? ", checked" : ", unchecked");
}

template <class T>
std::vector<backend<T>> backends_for(const shape& size, const setup& how) {
  std::vector<backend<T>> found;
  for (const backend<T>& each : backends<T>()) {
    if (takes(each, size, how)) found.push_back(each);
  }
  return found;
}

template <class T>
outcomes<T> run(const backend<T>& where, const problem<T>& batch, const setup& how) {
  const staged_call<T> staged(where, batch, how);
  const pivlet::error error = where.run(staged.arguments);
  REQUIRE_MESSAGE(!error.failed(), std::string(error.message()));
  return staged.collect();
}

template <class T>
std::string first_fault(const problem<T>& batch, const outcomes<T>& results, const setup& how) {
  for (int i = 0; i < batch.count(); ++i) {
    const outcome<T>& result = results.at(i);
    std::string fault = status_fault(batch, batch.samples[i], result, how.checked);
    if (fault.empty()) fault = output_fault(result, how);
    if (fault.empty()) continue;
    return words("matrix ", i, " of ", batch.count(), " (", to_string(result.status), "): ", fault);
  }
  return "";
}

template <class T>
std::string first_difference(const outcomes<T>& left, const outcomes<T>& right) {
  if (left.size() != right.size()) return "the counts differ";
  for (std::size_t i = 0; i < left.size(); ++i) {
    if (left[i].status != right[i].status) {
      return words("matrix ", i, ": ", to_string(left[i].status), ", ", to_string(right[i].status));
    }
    for (std::size_t k = 0; k < left[i].values.size(); ++k) {
      const T x = left[i].values[k];
      const T y = right[i].values[k];
      if (std::isnan(x) ? std::isnan(y) : x == y && std::signbit(x) == std::signbit(y)) continue;
      return words("matrix ", i, " (", to_string(left[i].status), "), entry ", k, ": ", x, ", ", y);
    }
  }
  return "";
}

template <class T>
void check_on_every_backend(const problem<T>& batch, const setup& how) {
  for (const backend<T>& where : backends_for<T>(batch, how)) {
    INFO(describe(where.name, batch, how));
    CHECK(first_fault(batch, run(where, batch, how), how) == "");
  }
}

template std::vector<backend<float>> backends_for(const shape&, const setup&);
template std::vector<backend<double>> backends_for(const shape&, const setup&);
template outcomes<float> run(const backend<float>&, const problem<float>&, const setup&);
template outcomes<double> run(const backend<double>&, const problem<double>&, const setup&);
template std::string first_fault(const problem<float>&, const outcomes<float>&, const setup&);
template std::string first_fault(const problem<double>&, const outcomes<double>&, const setup&);
template std::string first_difference(const outcomes<float>&, const outcomes<float>&);
template std::string first_difference(const outcomes<double>&, const outcomes<double>&);
template void check_on_every_backend(const problem<float>&, const setup&);
template void check_on_every_backend(const problem<double>&, const setup&);

}  // namespace pivlet_test
