// Built with --use_fast_math.
#include "decompositions/compile.hpp"

namespace pivlet_test::decompositions {
namespace {

[[maybe_unused]] const bool has_gpu_fast_math[] = {
    compile<float, scope::batch, 0, 0, call::qr, call::least_squares, call::svd>(),
    compile<float, scope::batch, 6, 6, call::symmetric_eigen>()};

}  // namespace
}  // namespace pivlet_test::decompositions
