// How often the public poses and chemistry systems need the careful path.
#include <doctest/doctest.h>

#include <filesystem>
#include <string>

#include "io/read.hpp"
#include "numerics/fast_path.hpp"

namespace pivlet_test::numerics {
namespace {

namespace fs = std::filesystem;

TEST_CASE_TEMPLATE("no real pose needs the careful path", T, float, double) {
  int files = 0;
  for (const auto& entry : fs::recursive_directory_iterator(fs::path(PIVLET_TEST_DATA) / "poses")) {
    const std::string name = entry.path().filename().string();
    const bool holds_quaternions = name.rfind("tum_", 0) == 0;
    if (!entry.is_regular_file() || holds_quaternions) continue;
    CAPTURE(name);
    CHECK(count_doubtful(4, examples::io::read_poses(entry.path().string()).values_as<T>()) == 0);
    ++files;
  }
  CHECK(files > 0);
}

TEST_CASE_TEMPLATE("at most a tenth of the Pele systems need the careful path", T, float, double) {
  std::int64_t systems = 0;
  std::int64_t doubtful = 0;
  for (const auto& entry :
       fs::recursive_directory_iterator(fs::path(PIVLET_TEST_DATA) / "matrices" / "pele")) {
    if (entry.path().filename() != "A.mtx") continue;
    const auto a = examples::io::read_array(entry.path().string());
    const auto b = examples::io::read_array((entry.path().parent_path() / "b.mtx").string());
    const auto n = static_cast<int>(a.shape.front());
    if (runs_on_gpu && n > 64) continue;  // Some cards would need a workspace.
    ++systems;
    doubtful += count_doubtful(n, a.values_as<T>(), b.values_as<T>());
  }
  MESSAGE(doubtful, " of ", systems, " are doubtful");
  CHECK(systems > 0);
  CHECK(10 * doubtful <= systems);
}

}  // namespace
}  // namespace pivlet_test::numerics
