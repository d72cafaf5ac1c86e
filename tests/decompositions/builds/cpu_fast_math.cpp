// Built with -ffast-math.
#include "decompositions/compile.hpp"

namespace pivlet_test::decompositions {
namespace {

[[maybe_unused]] const bool has_cpu_fast_math[] = {
    compile_main_calls<float>(), compile<double, scope::batch, 0, 0, call::least_squares>(),
    compile<float, scope::by_value, 4, 3, call::least_squares, call::svd>()};

}  // namespace
}  // namespace pivlet_test::decompositions
