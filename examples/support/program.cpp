#include "support/program.hpp"

#include <csignal>
#include <iostream>
#include <new>

namespace examples {

int run_program(const char* name, const std::function<exit_code()>& body) {
#if defined(SIGXFSZ) && defined(SIGPIPE)
  // A file size limit or a closed pipe then fails the write, which is cleaned up.
  std::signal(SIGXFSZ, SIG_IGN);
  std::signal(SIGPIPE, SIG_IGN);
#endif
  try {
    return body();
  } catch (const std::bad_alloc&) {
    std::cerr << name << ": error: out of memory\n";
  } catch (const std::exception& error) {
    std::cerr << name << ": error: " << error.what() << '\n';
  }
  return refused;
}

void print_note(const std::string& note) { std::cerr << "note: " << note << '\n'; }

std::vector<io::named_path> output_paths(const common_options& options) {
  std::vector<io::named_path> paths;
  if (options.out) paths.push_back({"--out", *options.out});
  if (options.status) paths.push_back({"--status", *options.status});
  return paths;
}

}  // namespace examples
