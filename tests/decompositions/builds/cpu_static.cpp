// Static extents: formulas, unrolled, and by value on the stack.
#include "decompositions/compile.hpp"

namespace pivlet_test::decompositions {
namespace {

[[maybe_unused]] const bool has_cpu_static[] = {
    compile_main_calls<float, scope::batch, 8, 4>(),
    compile_main_calls<double, scope::by_value, 3, 5>(),
    compile_main_calls<float, scope::by_value, 70, 9>(),
    compile_other_calls<float, scope::batch, 3, 3>(),
    compile_gradients<double, scope::by_value, 3, 4>(),
    compile<double, scope::by_value, 3, 3, call::determinant_vjp>(),
    compile<float, scope::by_value, 9, 9, call::determinant_vjp>()};

}  // namespace
}  // namespace pivlet_test::decompositions
