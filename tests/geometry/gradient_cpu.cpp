// The gradients' instances that are tested on the CPU.
#include "geometry/gradient_backend.hpp"

namespace pivlet_test::gradients {

using instances = instance_list<instance<function::inverse, double, reach::run_time_extents>,
                                instance<function::solve, double, reach::run_time_extents>,
                                instance<function::slogdet, double, reach::run_time_extents>,
                                instance<function::inverse, float, reach::run_time_extents>,
                                instance<function::inverse, float, reach::static_extents>,
                                instance<function::solve, float, reach::static_extents>,
                                instance<function::slogdet, float, reach::static_extents>>;

bool can_run(const call& given) { return instances::takes(given); }
outcome run(const call& given) { return instances::run(given); }

}  // namespace pivlet_test::gradients
