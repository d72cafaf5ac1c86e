// Preloaded into invert_mpi by test_mpi.py. PIVLET_FAULT says what happens at the third write of a
// rank's part of an output; PIVLET_DEVICES gives the simulator more than its one GPU.
#include <dlfcn.h>
#include <unistd.h>

#include <cerrno>
#include <csignal>
#include <cstdlib>
#include <string>

namespace {

std::string setting(const char* name) {
  const char* const value = std::getenv(name);
  return value == nullptr ? "" : value;
}

template <class Function>
Function* original(Function* /*stand_in*/, const char* name) {
  return reinterpret_cast<Function*>(dlsym(RTLD_NEXT, name));
}

}  // namespace

// NOLINTBEGIN(readability-inconsistent-declaration-parameter-name)
extern "C" {

ssize_t pwrite(int file, const void* bytes, size_t size, off_t offset) {
  static int writes = 0;
  const std::string fault = setting("PIVLET_FAULT");
  if (++writes == 3) {
    if (fault == "killed") static_cast<void>(std::raise(SIGKILL));
    if (fault == "truncated" && truncate("a.npy", 200) != 0) std::abort();
    if (fault == "full") {
      errno = ENOSPC;
      return -1;
    }
  }
  return original(pwrite, "pwrite")(file, bytes, fault == "short" ? (size + 1) / 2 : size, offset);
}

int fsync(int file) {
  if (setting("PIVLET_FAULT") != "late") return original(fsync, "fsync")(file);
  errno = EIO;
  return -1;
}

int cudaGetDeviceCount(int* count) {
  const std::string devices = setting("PIVLET_DEVICES");
  if (devices.empty()) return original(cudaGetDeviceCount, "cudaGetDeviceCount")(count);
  *count = std::stoi(devices);
  return 0;
}

int cudaSetDevice(int device) {
  const bool is_made_up = !setting("PIVLET_DEVICES").empty();
  return original(cudaSetDevice, "cudaSetDevice")(is_made_up ? 0 : device);
}

}  // extern "C"
// NOLINTEND(readability-inconsistent-declaration-parameter-name)
