// Every call in float, on teams.
#include "decompositions/compile.hpp"

namespace pivlet_test::decompositions {
namespace {

[[maybe_unused]] const bool has_gpu_float[] = {
    compile_main_calls<float>(), compile_other_calls<float>(), compile_gradients<float>()};

}  // namespace
}  // namespace pivlet_test::decompositions
