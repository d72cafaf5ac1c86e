#include <dlfcn.h>
#include <pthread.h>

#include <atomic>
#include <cerrno>
#include <limits>
#include <thread>

#include "support/checks.hpp"

namespace {

std::atomic<int> threads_started{0};
std::atomic<int> threads_allowed{std::numeric_limits<int>::max()};

}  // namespace

// Stands in front of the system's, to count new threads and to run out of them on request.
// NOLINTNEXTLINE(readability-inconsistent-declaration-parameter-name)
extern "C" int pthread_create(pthread_t* thread, const pthread_attr_t* attributes,
                              void* (*start)(void*), void* argument) noexcept {
  if (threads_started >= threads_allowed) return EAGAIN;
  ++threads_started;
  auto* create = reinterpret_cast<decltype(&pthread_create)>(dlsym(RTLD_NEXT, "pthread_create"));
  return create(thread, attributes, start, argument);
}

namespace pivlet_test {
namespace {

template <class T>
backend<T> cpu() {
  return batch_backends<T>().at(0);
}

setup with_threads(int threads) {
  setup how;
  how.threads = threads;
  return how;
}

// Enough work to be worth sharing, in a count that divides evenly by nothing.
template <class T>
problem<T> large_problem(shape size) {
  std::vector<int> indices(size.n <= 4 ? 100'003 : 2'003);
  for (std::size_t i = 0; i < indices.size(); ++i) indices[i] = static_cast<int>(i % 97);
  return pick(make_mixed_problem<T>(size, 97), indices);
}

TEST_CASE_TEMPLATE("any number of threads gives the same bits", T, float, double) {
  for (const shape size : {shape::inverse(4), shape::solve(3), shape::solve(22)}) {
    const problem<T> batch = large_problem<T>(size);
    const outcomes<T> expected = run(cpu<T>(), batch);
    CHECK(first_fault(batch, expected) == "");
    for (const int threads : {0, 2, 7, std::numeric_limits<int>::max()}) {
      INFO("n ", size.n, ", threads ", threads);
      setup how = with_threads(threads);
      how.place = threads == 7 ? storage::in_place : storage::separate;
      CHECK(first_difference(run(cpu<T>(), batch, how), expected) == "");
    }
  }
}

TEST_CASE("threads start only on request, and no more than requested") {
  const problem<float> batch = large_problem<float>(shape::solve(32));
  const auto started_by = [&](int threads) {
    threads_started = 0;
    run(cpu<float>(), batch, with_threads(threads));
    return threads_started.load();
  };
  CHECK(started_by(1) == 0);
  const int started = started_by(3);
  CHECK(started >= 2);
  CHECK(started <= 3);
  const auto hardware_threads = static_cast<int>(std::thread::hardware_concurrency());
  CHECK(started_by(0) <= hardware_threads);
  CHECK((started_by(0) > 0) == (hardware_threads > 1));
}

TEST_CASE("a batch is completed when the system runs out of threads") {
  const problem<float> batch = large_problem<float>(shape::solve(32));
  for (const int allowed : {0, 1}) {
    threads_started = 0;
    threads_allowed = allowed;
    const outcomes<float> results = run(cpu<float>(), batch, with_threads(4));
    threads_allowed = std::numeric_limits<int>::max();
    CHECK(first_fault(batch, results) == "");
  }
}

TEST_CASE("several threads may call the library at once") {
  const problem<double> batch = large_problem<double>(shape::solve(13));
  const backend<double> where = cpu<double>();
  const staged_call<double> first(where, batch, with_threads(2));
  const staged_call<double> second(where, batch, with_threads(2));
  std::thread other([&] { CHECK_FALSE(where.run(first.arguments).failed()); });
  CHECK_FALSE(where.run(second.arguments).failed());
  other.join();
  CHECK(first_fault(batch, first.collect()) == "");
  CHECK(first_fault(batch, second.collect()) == "");
}

TEST_CASE("a negative number of threads is refused") {
  for (const shape size : {shape::inverse(4), shape::solve(4)}) {
    const staged_call<float> staged(cpu<float>(), make_problem<float>(size, 3), with_threads(-2));
    const pivlet::error error = cpu<float>().run(staged.arguments);
    REQUIRE(error.code() == pivlet::error_code::invalid_argument);
    CHECK(std::string(error.argument()) == "threads");
    CHECK(staged.nothing_was_written());
  }
}

}  // namespace
}  // namespace pivlet_test
