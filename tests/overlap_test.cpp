// The overlap checks against brute force, on random strided views of one buffer.
#include <algorithm>
#include <random>
#include <set>

#include "support/checks.hpp"

namespace pivlet_test {
namespace {

using address_list = std::vector<std::uintptr_t>;

/// The address of each byte of each element, in the order of the indices.
template <class T>
address_list bytes_of(const operand<T>& o) {
  address_list addresses;
  for (int64_t i = 0; i < o.count; ++i) {
    for (int64_t k = 0; k < o.rows * o.columns; ++k) {
      const T* element =
          o.data + i * o.step.batch + k / o.columns * o.step.row + k % o.columns * o.step.column;
      for (std::size_t byte = 0; byte < sizeof(T); ++byte) {
        addresses.push_back(reinterpret_cast<std::uintptr_t>(element) + byte);
      }
    }
  }
  return addresses;
}

bool repeats(const address_list& list) {
  return std::set<std::uintptr_t>(list.begin(), list.end()).size() < list.size();
}

bool meet(const address_list& left, const address_list& right) {
  return std::find_first_of(left.begin(), left.end(), right.begin(), right.end()) != left.end();
}

template <class T>
bool has_forbidden_overlap(const call<T>& c) {
  const address_list output = bytes_of(c.output);
  const address_list statuses = bytes_of(c.statuses);
  const auto spoils = [&](const address_list& input) {
    return meet(statuses, input) || (output != input && meet(output, input));
  };
  return repeats(output) || repeats(statuses) || meet(output, statuses) || spoils(bytes_of(c.a)) ||
         (c.op == operation::solve && spoils(bytes_of(c.b)));
}

template <class T>
std::string words_for(const char* name, const operand<T>& o, const void* origin) {
  const auto offset = reinterpret_cast<const char*>(o.data) - static_cast<const char*>(origin);
  return std::string(name) + " at byte " + std::to_string(offset) + " with strides " +
         std::to_string(o.step.batch) + " " + std::to_string(o.step.row) + " " +
         std::to_string(o.step.column) + "; ";
}

constexpr int reach = 256;  // No view below strays further than this from its origin.

template <class T>
call<T> random_call(T* origin, std::mt19937& random) {
  const auto between = [&](int low, int high) {
    return std::uniform_int_distribution<int>(low, high)(random);
  };
  const int count = between(1, 4);
  const int n = between(2, 3);
  const auto view = [&](auto* data, int rows, int columns) {
    constexpr int scale = std::is_same_v<decltype(data), pivlet::status*> ? int{sizeof(T)} : 1;
    return operand<std::remove_pointer_t<decltype(data)>>{
        data + between(-40 * scale, 40 * scale), count, rows, columns,
        steps{between(-30 * scale, 30 * scale), between(-9, 9), between(-4, 4)}};
  };
  call<T> c;
  c.op = between(0, 1) == 0 ? operation::solve : operation::inverse;
  c.options.views = view_types::strided;
  c.options.checked = false;
  c.a = view(static_cast<const T*>(origin), n, n);
  c.b = view(static_cast<const T*>(origin), n, 1);
  c.output = view(origin, n, c.op == operation::solve ? 1 : n);
  c.statuses = view(reinterpret_cast<pivlet::status*>(origin), 1, 1);

  // Now and then in place, or nearly so.
  const operand<const T>& input = c.op == operation::solve ? c.b : c.a;
  if (between(0, 3) == 0) c.output.data = const_cast<T*>(input.data);
  if (between(0, 2) == 0) c.output.step = input.step;
  return c;
}

TEST_CASE_TEMPLATE("a call is refused exactly when its outputs overlap", T, float, double) {
  constexpr int trials = 2000;
  for (const backend<T>& where : batch_backends<T>()) {
    const std::vector<std::byte> zeros(2 * reach * sizeof(T));
    std::byte* buffer = where.memory->allocate(zeros.size());
    where.memory->copy_in(buffer, zeros.data(), zeros.size());
    T* origin = reinterpret_cast<T*>(buffer) + reach;

    std::mt19937 random(1);
    int overlapping = 0;
    for (int trial = 0; trial < trials; ++trial) {
      const call<T> c = random_call(origin, random);
      const bool overlaps = has_forbidden_overlap(c);
      overlapping += overlaps ? 1 : 0;
      INFO(describe(where.name, {c.op, static_cast<int>(c.a.rows)}, {}), ", count ", c.a.count,
           ": ", words_for("a", c.a, origin), words_for("b", c.b, origin),
           words_for("output", c.output, origin), words_for("statuses", c.statuses, origin));
      REQUIRE(where.run(c).failed() == overlaps);
    }
    where.memory->release(buffer, zeros.size());
    CHECK(overlapping > trials / 4);
    CHECK(overlapping < trials * 3 / 4);
  }
}

}  // namespace
}  // namespace pivlet_test
