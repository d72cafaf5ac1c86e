// Every float is an integer times a power of two, so it has an exact image modulo an odd prime.
#include <algorithm>
#include <cmath>
#include <cstdint>
#include <vector>

#include "search/reference.hpp"

namespace pivlet_test::search {
namespace {

using std::int64_t;

constexpr int64_t prime = 998244353;
constexpr int64_t imaginary_unit = 911660635;
static_assert(imaginary_unit * imaginary_unit % prime == prime - 1);

int64_t residue(long double value) {
  if (value == 0) return 0;
  int exponent = 0;
  int64_t image = static_cast<int64_t>(std::ldexp(std::frexp(value, &exponent), 53)) % prime;
  int64_t base = exponent < 0 ? (prime + 1) / 2 : 2;
  for (int left = std::abs(exponent); left > 0; left /= 2, base = base * base % prime) {
    if (left % 2 == 1) image = image * base % prime;
  }
  return image;
}

}  // namespace

bool is_exactly_singular(const dense& a) {
  std::vector<std::vector<int64_t>> rows(static_cast<std::size_t>(a.rows));
  for (std::size_t k = 0; k < a.values.size(); ++k) {
    const number& z = a.values[k];
    rows[k / rows.size()].push_back((residue(z.real()) + imaginary_unit * residue(z.imag())) %
                                    prime);
  }
  for (auto top = rows.begin(); top != rows.end(); ++top) {
    const auto k = static_cast<std::size_t>(top - rows.begin());
    const auto pivot = std::find_if(top, rows.end(), [&](const auto& row) { return row[k] != 0; });
    if (pivot == rows.end()) return true;
    std::iter_swap(top, pivot);
    for (auto row = top + 1; row != rows.end(); ++row) {
      for (std::size_t j = k + 1; j < rows.size(); ++j)
        (*row)[j] = ((*row)[j] * (*top)[k] - (*top)[j] * (*row)[k]) % prime;
    }
  }
  return false;
}

}  // namespace pivlet_test::search
