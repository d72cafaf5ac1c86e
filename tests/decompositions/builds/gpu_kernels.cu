// The other kernels and types.
#include "decompositions/compile.hpp"

namespace pivlet_test::decompositions {
namespace {

[[maybe_unused]] const bool has_gpu_kernels[] = {
    compile_main_calls<complex<double>>(),
    compile_main_calls<float, scope::batch, 8, 8>(),
    compile<double, scope::batch, 4, 3, call::truncated_least_squares>(),
    compile<float, scope::batch, 16, 8, call::least_squares>(),
    compile_main_calls<double, scope::by_value, 3, 4>(),
    compile_main_calls<float, scope::team>(),
    compile<float, scope::batch, 6, 6, call::determinant_vjp>()};

}  // namespace
}  // namespace pivlet_test::decompositions
