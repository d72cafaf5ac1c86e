#include "harness/backend.hpp"

#include <algorithm>

namespace pivlet_test {
namespace {

std::vector<backend>& registry() {
  static std::vector<backend> linked;
  return linked;
}

}  // namespace

const entry_point* backend::find(const form& wanted) const {
  for (const entry_point& each : entry_points) {
    if (each.types.op == wanted.op && each.types.options == wanted.options &&
        each.types.views == wanted.views && each.types.has_vectors == wanted.has_vectors) {
      return &each;
    }
  }
  return nullptr;
}

const entry_point* backend::find(const form& asked, int columns) const {
  form wanted = asked;
  if (is_by_value() && wanted.views == view_kind::row_major) wanted.views = view_kind::strided;
  wanted.has_vectors = takes_rhs(wanted.op) && columns == 1;
  if (const entry_point* found = find(wanted); found != nullptr && wanted.has_vectors) return found;
  const bool has_static_columns = is_by_value() || wanted.views == view_kind::objects;
  if (has_static_columns && takes_rhs(wanted.op) && columns != by_value_columns) return nullptr;
  wanted.has_vectors = false;
  return find(wanted);
}

std::string backend::name() const {
  constexpr const char* scopes[] = {", ", " by value, ", " team, "};
  return std::string(is_gpu() ? "gpu" : "cpu") + scopes[static_cast<int>(runs)] + type->name +
         (static_order == 0 ? "" : ", static order " + std::to_string(static_order));
}

const std::vector<backend>& linked_backends() { return registry(); }

void link_backend(const backend& added, const entry_point* entries, int count) {
  std::vector<backend>& linked = registry();
  auto same = std::find_if(linked.begin(), linked.end(),
                           [&](const backend& each) { return each.name() == added.name(); });
  if (same == linked.end()) same = linked.insert(same, added);
  for (int i = 0; i < count; ++i) {
    if (same->find(entries[i].types) == nullptr) same->entry_points.push_back(entries[i]);
  }
}

}  // namespace pivlet_test
