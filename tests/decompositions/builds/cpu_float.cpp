// Every call in float, and the main ones in the other types.
#include "decompositions/compile.hpp"

namespace pivlet_test::decompositions {
namespace {

[[maybe_unused]] const bool has_cpu_float[] = {
    compile_main_calls<float>(), compile_other_calls<float>(), compile_gradients<float>(),
    compile_main_calls<double>(), compile_main_calls<complex<float>>()};

}  // namespace
}  // namespace pivlet_test::decompositions
