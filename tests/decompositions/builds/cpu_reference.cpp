// Every call in complex double. The tests of gradients take their differences from these.
#include "decompositions/compile.hpp"

namespace pivlet_test::decompositions {
namespace {

[[maybe_unused]] const bool has_cpu_reference[] = {compile_main_calls<complex<double>>(),
                                                   compile_other_calls<complex<double>>(),
                                                   compile_gradients<complex<double>>()};

}  // namespace
}  // namespace pivlet_test::decompositions
