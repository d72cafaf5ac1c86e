// A bad argument is refused by name, and nothing is written.
#include <functional>
#include <limits>

#include "support/checks.hpp"

namespace pivlet_test {
namespace {

constexpr int count = 8;
constexpr int64_t huge = std::numeric_limits<int64_t>::max();

template <class T>
using spoiler = std::function<void(call<T>&)>;

/// Spoils a good call on each batch backend. `culprit` is "a", "b", "output" or "statuses".
template <class T>
void check_refusal(shape size, view_types views, const std::string& culprit,
                   const spoiler<T>& spoil, const std::string& expected_words = "") {
  const std::string output_name = size.op == operation::solve ? "x" : "inverses";
  const std::string name = culprit == "output" ? output_name : culprit;
  const problem<T> batch = make_problem<T>(size, count);
  for (setup how : both_modes()) {
    how.views = views;
    for (const backend<T>& where : batch_backends<T>()) {
      const staged_call<T> staged(where, batch, how);
      call<T> spoiled = staged.arguments;
      spoil(spoiled);
      const pivlet::error error = where.run(spoiled);
      const std::string message = error.message();
      INFO(describe(where.name, size, how), "; the message is: ", message);
      REQUIRE(error.code() == pivlet::error_code::invalid_argument);
      CHECK(std::string(error.argument()) == name);
      CHECK(message.rfind(name + ": ", 0) == 0);
      CHECK(message.find(expected_words) != std::string::npos);
      CHECK(staged.nothing_was_written());
    }
  }
}

/// Applies `spoil` to each operand in turn, of a solve and of an inverse.
template <class T, class Spoil>
void check_each_operand(view_types views, Spoil spoil, const std::string& expected_words = "") {
  for (const shape size : {shape::solve(4), shape::inverse(4)}) {
    const auto check = [&](const char* culprit, auto member) {
      check_refusal<T>(
          size, views, culprit, [&](call<T>& c) { spoil(c.*member); }, expected_words);
    };
    check("a", &call<T>::a);
    if (size.op == operation::solve) check("b", &call<T>::b);
    check("output", &call<T>::output);
    check("statuses", &call<T>::statuses);
  }
}

template <class T>
T* plus_bytes(T* pointer, int bytes) {
  return reinterpret_cast<T*>(reinterpret_cast<std::uintptr_t>(pointer) + bytes);
}

template <class T>
pivlet::status* as_statuses(const T* pointer) {
  return reinterpret_cast<pivlet::status*>(const_cast<T*>(pointer));
}

constexpr view_types packed = view_types::row_major;
constexpr view_types strided = view_types::strided;

TEST_CASE_TEMPLATE("a null pointer is refused", T, float, double) {
  for (const view_types views : {packed, strided, view_types::static_row_major}) {
    check_each_operand<T>(
        views, [](auto& operand) { operand.data = nullptr; }, "null");
  }
}

TEST_CASE_TEMPLATE("a pointer that is misaligned for its element is refused", T, float, double) {
  for (const int bytes : {1, int{sizeof(T) / 2}}) {
    const auto check = [&](shape size, const char* culprit, auto member) {
      const auto spoil = [&](call<T>& c) {
        (c.*member).data = plus_bytes((c.*member).data, bytes);
      };
      check_refusal<T>(size, packed, culprit, spoil, "align");
    };
    check(shape::solve(4), "a", &call<T>::a);
    check(shape::solve(4), "b", &call<T>::b);
    check(shape::solve(4), "output", &call<T>::output);
    check(shape::inverse(4), "a", &call<T>::a);
    check(shape::inverse(4), "output", &call<T>::output);
  }
}

TEST_CASE_TEMPLATE("a negative count is refused, and quoted", T, float, double) {
  for (const view_types views : {packed, view_types::static_row_major}) {
    check_each_operand<T>(
        views, [](auto& operand) { operand.count = -5; }, "-5");
  }
}

TEST_CASE_TEMPLATE("a count that differs from a's is refused, quoting both", T, float, double) {
  for (const int wrong : {0, count - 1, count + 1}) {
    for (const std::string& words :
         {"expected " + std::to_string(count), "got " + std::to_string(wrong)}) {
      const auto check = [&](shape size, const char* culprit, auto member) {
        check_refusal<T>(
            size, packed, culprit, [&](call<T>& c) { (c.*member).count = wrong; }, words);
      };
      check(shape::solve(4), "b", &call<T>::b);
      check(shape::solve(4), "output", &call<T>::output);
      check(shape::solve(4), "statuses", &call<T>::statuses);
      check(shape::inverse(4), "output", &call<T>::output);
      check(shape::inverse(4), "statuses", &call<T>::statuses);
    }
  }
}

TEST_CASE_TEMPLATE("a matrix that is not square is refused", T, float, double) {
  for (const shape size : {shape::solve(4), shape::inverse(4)}) {
    check_refusal<T>(size, packed, "a", [](call<T>& c) { c.a.rows = 3; });
    check_refusal<T>(size, packed, "a", [](call<T>& c) { c.a.columns = 3; });
  }
}

TEST_CASE_TEMPLATE("extents that differ from a's are refused", T, float, double) {
  for (const view_types views : {packed, view_types::static_and_run_time}) {
    // The last would pass for 4 if it were cut to 32 bits.
    for (const int64_t wrong : {int64_t{-4}, int64_t{0}, int64_t{3}, (int64_t{1} << 32) + 4}) {
      const shape solve = shape::solve(4);
      const shape inverse = shape::inverse(4);
      check_refusal<T>(solve, views, "b", [=](call<T>& c) { c.b.rows = wrong; });
      check_refusal<T>(solve, views, "output", [=](call<T>& c) { c.output.rows = wrong; });
      check_refusal<T>(inverse, views, "output", [=](call<T>& c) { c.output.rows = wrong; });
      check_refusal<T>(inverse, views, "output", [=](call<T>& c) { c.output.columns = wrong; });
    }
  }
}

TEST_CASE_TEMPLATE("a size beyond the operation's range is refused", T, float, double) {
  const auto resize = [](int64_t n) {
    return [n](call<T>& c) {
      c.a.rows = c.a.columns = c.b.rows = c.output.rows = c.output.columns = n;
      c.a.count = c.b.count = c.output.count = c.statuses.count = 1;
    };
  };
  for (const int64_t n : {int64_t{-1}, int64_t{0}, int64_t{513}, (int64_t{1} << 32) + 4, huge}) {
    check_refusal<T>(shape::solve(32), packed, "a", resize(n));
    check_refusal<T>(shape::inverse(4), packed, "a", resize(n));
  }
  check_refusal<T>(shape::solve(32), packed, "a", resize(513), "512");
  check_refusal<T>(shape::inverse(4), packed, "a", resize(513), "cuSOLVER");
}

TEST_CASE_TEMPLATE("a count whose size in bytes overflows is refused", T, float, double) {
  // The last wraps around to a few bytes.
  for (const int64_t too_many : {huge, huge / 16, (int64_t{1} << 60) + 1}) {
    const auto spoil = [=](call<T>& c) {
      c.a.count = c.b.count = c.output.count = c.statuses.count = too_many;
    };
    check_refusal<T>(shape::solve(4), packed, "a", spoil);
    check_refusal<T>(shape::inverse(4), view_types::static_row_major, "a", spoil);
  }
}

TEST_CASE_TEMPLATE("a stride that overflows is refused", T, float, double) {
  for (const int64_t stride : {huge, huge / 4, -huge / 4, -huge - 1}) {
    check_each_operand<T>(strided, [=](auto& operand) { operand.step.batch = stride; });
    check_refusal<T>(shape::solve(4), strided, "a", [=](call<T>& c) { c.a.step.column = stride; });
    check_refusal<T>(shape::solve(4), strided, "b", [=](call<T>& c) { c.b.step.row = stride; });
  }
}

TEST_CASE_TEMPLATE("an output that overlaps itself is refused", T, float, double) {
  for (const shape size : {shape::solve(4), shape::inverse(4)}) {
    const auto check = [&](const char* culprit, const spoiler<T>& spoil) {
      check_refusal<T>(size, strided, culprit, spoil, "overlap");
    };
    check("output", [](call<T>& c) { c.output.step.batch = 0; });
    check("output", [](call<T>& c) { c.output.step.batch -= 1; });
    check("output", [](call<T>& c) { c.output.step.row = 0; });
    check("statuses", [](call<T>& c) { c.statuses.step.batch = 0; });
  }
}

TEST_CASE_TEMPLATE("an output that overlaps another operand is refused", T, float, double) {
  const auto check = [](shape size, const char* culprit, const spoiler<T>& spoil) {
    check_refusal<T>(size, strided, culprit, spoil, "overlap");
  };
  const shape solve = shape::solve(4);
  const shape inverse = shape::inverse(4);
  check(solve, "output", [](call<T>& c) { c.output.data = const_cast<T*>(c.b.data) + 1; });
  check(solve, "output", [](call<T>& c) { c.output.data = const_cast<T*>(c.b.data) - 4; });
  check(solve, "output", [](call<T>& c) { c.output.data = const_cast<T*>(c.a.data); });
  check(solve, "statuses", [](call<T>& c) { c.statuses.data = as_statuses(c.b.data); });
  check(inverse, "output", [](call<T>& c) { c.output.data = const_cast<T*>(c.a.data) + 16; });
  for (const shape size : {solve, inverse}) {
    check(size, "statuses", [](call<T>& c) { c.statuses.data = as_statuses(c.a.data) + 5; });
    check(size, "statuses", [](call<T>& c) { c.statuses.data = as_statuses(c.output.data); });
  }

  // Starting where the input does is not enough.
  check(inverse, "output", [](call<T>& c) {
    c.output.data = const_cast<T*>(c.a.data);
    std::swap(c.output.step.row, c.output.step.column);
  });
  check(solve, "output", [](call<T>& c) {
    c.output.data = const_cast<T*>(c.b.data);
    c.b.step.batch = 0;
  });
}

}  // namespace
}  // namespace pivlet_test
