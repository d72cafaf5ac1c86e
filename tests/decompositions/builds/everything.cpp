// The rest of the calls and types. It is built for both backends.
#include "decompositions/compile.hpp"

namespace pivlet_test::decompositions {
namespace {

[[maybe_unused]] const bool has_everything[] = {
    compile_other_calls<double>(),
    compile_gradients<double>(),
    compile_other_calls<complex<float>>(),
    compile_gradients<complex<float>>(),
    compile_other_calls<float, scope::by_value, 4, 6>(),
    compile_gradients<float, scope::batch, 5, 4>(),
    compile<float, scope::batch, 0, 0, call::determinant_vjp>(),
    compile<double, scope::batch, 0, 0, call::determinant_vjp>()};

}  // namespace
}  // namespace pivlet_test::decompositions
