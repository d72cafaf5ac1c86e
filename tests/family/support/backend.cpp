#include "family/support/backend.hpp"

namespace pivlet_test::family {

const entry_point* backend::find(const form& wanted) const {
  for (const entry_point& each : entry_points) {
    if (each.types.op == wanted.op && each.types.options == wanted.options &&
        each.types.views == wanted.views && each.types.has_vectors == wanted.has_vectors) {
      return &each;
    }
  }
  return nullptr;
}

std::string backend::name() const {
  return place + ", " + type->name + (static_order == 0 ? "" : ", static order");
}

std::vector<backend>& linked_backends() {
  static std::vector<backend> linked;
  return linked;
}

}  // namespace pivlet_test::family
