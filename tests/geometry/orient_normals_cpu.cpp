#include "geometry/orient_normals_backend.hpp"

namespace pivlet_test::geometry {

template void orient_normals(const oriented_normals<float>&, std::int64_t);
template void orient_normals(const oriented_normals<double>&, std::int64_t);

std::int64_t sweep_size() { return 10'000'000; }

}  // namespace pivlet_test::geometry
