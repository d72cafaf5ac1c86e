#include <new>

#include "geometry/batch_trial.hpp"

namespace pivlet_test::geometry {

shared_bytes::shared_bytes(std::size_t size) : data_(::operator new(size)) {}
shared_bytes::~shared_bytes() { ::operator delete(data_); }

void finish_work() {}

}  // namespace pivlet_test::geometry
