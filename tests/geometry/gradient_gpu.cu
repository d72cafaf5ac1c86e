// The gradients' instances that are tested on the GPU: few, since each is slow to compile.
#include "geometry/gradient_backend.hpp"

namespace pivlet_test::gradients {

using instances = instance_list<instance<function::inverse, double, reach::run_time_extents>,
                                instance<function::solve, float, reach::run_time_extents>,
                                instance<function::slogdet, double, reach::teams>,
                                instance<function::solve, float, reach::static_extents>>;

bool can_run(const call& given) { return instances::takes(given); }
outcome run(const call& given) { return instances::run(given); }

}  // namespace pivlet_test::gradients
