#include "backends/by_value_call.hpp"
#include "support/backend.hpp"

namespace pivlet_test {
namespace {

struct host_loop {
  template <class Step, class T, class... Options>
  static pivlet::error run(Step /*step*/, const call<T>& c, Options... options) {
    for (int64_t index = 0; index < c.a.count; ++index) Step::run(c, index, options...);
    return {};
  }
};

// Above 8, every size runs the same loops.
using sizes = std::conditional_t<is_variant, size_list<1, 4, 7, 13>,
                                 size_list<1, 2, 3, 4, 5, 6, 7, 8, 9, 12, 13, 22, 32>>;

const backend_registration on_host("by value on the host", host_memory, sizes{},
                                   run_by_value<host_loop, sizes, float>,
                                   run_by_value<host_loop, sizes, double>);

}  // namespace
}  // namespace pivlet_test
