#include "geometry/exponentiate_backend.hpp"

int pivlet_test::geometry::lie_sweep_size() { return 20'000; }
