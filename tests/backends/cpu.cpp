#include "backends/batch_call.hpp"
#include "backends/compiled_solves.hpp"
#include "support/backend.hpp"

namespace pivlet_test {
namespace {

template <class T>
pivlet::error run_on_cpu(const call<T>& c) {
  const pivlet::cpu where = c.options.threads == 1 ? pivlet::cpu{} : pivlet::cpu{c.options.threads};
  return batch_call<host_views, pivlet::cpu, T>(where, c).run();
}

template <class T>
pivlet::error run_on_three_threads(const call<T>& c) {
  call<T> threaded = c;
  if (c.options.threads == 1) threaded.options.threads = 3;
  return run_on_cpu(threaded);
}

const backend_registration calling_thread("cpu", host_memory, size_list<>{}, run_on_cpu<float>,
                                          run_on_cpu<double>);
const backend_registration threads("cpu threads", host_memory, size_list<>{},
                                   run_on_three_threads<float>, run_on_three_threads<double>);

}  // namespace
}  // namespace pivlet_test
