#include "io/output_files.hpp"

#include <set>

#include "scratch.hpp"

namespace io_test {
namespace {

using names = std::set<std::string>;

names files_here() {
  names found;
  for (const auto& entry : fs::directory_iterator(".")) found.insert(entry.path().filename());
  return found;
}

void check_pair(const std::string& out, const std::string& status) {
  io::check_outputs({{"--out", out}, {"--status", status}}, {{"the input", "input"}});
}

TEST_CASE_FIXTURE(scratch_folder, "outputs replace older files whole and leave nothing else") {
  save("x", "a much longer older content");
  fs::permissions("x", fs::perms::owner_read | fs::perms::owner_write);
  std::ifstream early_reader("x");
  io::write_all_or_none({{"x", "head ", "body"}, {"s", "only head", ""}});
  CHECK(load("x") == "head body");
  CHECK(load("s") == "only head");
  CHECK(files_here() == names{"s", "x"});
  CHECK(fs::status("x").permissions() == (fs::perms::owner_read | fs::perms::owner_write));
  CHECK(early_reader.get() == 'a');
}

TEST_CASE_FIXTURE(scratch_folder, "a bad second path leaves the first file as it was") {
  save("x", "older");
  CHECK_THROWS_WITH(io::write_all_or_none({{"x", "newer", ""}, {"no/s", "newer", ""}}),
                    "no/s: cannot be written: No such file or directory");
  CHECK(load("x") == "older");
  CHECK(files_here() == names{"x"});
}

TEST_CASE_FIXTURE(scratch_folder, "a failure at the last rename undoes the earlier ones") {
  save("x", "older");
  fs::create_directory("folder");
  CHECK_THROWS_WITH(io::write_all_or_none({{"x", "1", ""}, {"y", "2", ""}, {"folder", "3", ""}}),
                    "folder: cannot be written: Is a directory");
  CHECK(load("x") == "older");
  CHECK(files_here() == names{"folder", "x"});
}

TEST_CASE_FIXTURE(scratch_folder, "a symbolic link is followed, even to a file yet to be made") {
  fs::create_symlink("real", "link");
  for (const char* content : {"first", "second"}) {
    io::write_all_or_none({{"link", content, ""}});
    CHECK(fs::is_symlink("link"));
    CHECK(load("real") == content);
  }
}

TEST_CASE_FIXTURE(scratch_folder, "two names for one file are refused") {
  fs::create_directory("folder");
  fs::create_symlink("x", "link");
  for (const std::string other : {"x", "./x", "folder/../x", "link"}) {
    CHECK_THROWS_WITH(check_pair("x", other),
                      (other + ": --out and --status name the same file").c_str());
  }
  save("input", "poses");
  fs::create_hard_link("input", "twin");
  CHECK_THROWS_WITH(check_pair("x", "twin"), "twin: the input and --status name the same file");
  CHECK_NOTHROW(check_pair("x", "folder/x"));
  CHECK(files_here() == names{"folder", "input", "link", "twin"});
}

TEST_CASE_FIXTURE(scratch_folder, "a path that cannot be a file is refused before any work") {
  fs::create_symlink("loop", "loop");
  CHECK_THROWS_WITH(check_pair("x", "."), ".: cannot be written: it is a folder");
  CHECK_THROWS_WITH(check_pair("x", "no/s"), "no/s: cannot be written: its folder does not exist");
  CHECK_THROWS_WITH(check_pair("x", "no/"), "no/: cannot be written: its folder does not exist");
  CHECK_THROWS_WITH(check_pair("x", ""), "--status needs a file name");
  CHECK_THROWS_AS(check_pair("x", "loop"), io::file_error);
  fs::create_symlink("no/../dangling", "dangling");
  CHECK_THROWS_AS(check_pair("x", "dangling"), io::file_error);
}

}  // namespace
}  // namespace io_test
