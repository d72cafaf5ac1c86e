// cuSolverDx, with a kernel that is built for the card when a case first needs it.
#include <algorithm>
#include <future>
#include <simulator/probe.hpp>
#include <thread>

#include "gpu/contender.hpp"
#include "gpu/contenders/cusolverdx/build.hpp"

namespace pivlet_benchmarks::cusolverdx {
namespace {

/// Above this, a matrix for each thread leaves room for only a few warps.
constexpr int largest_order_in_thread = 8;

request request_for(const benchmark_case& job, execution caller) {
  static const cudaDeviceProp card = current_device();
  return {job, caller, card.major * 10 + card.minor,
          simulator::is_active() ? code_kind::ptx : code_kind::machine_code};
}

bool fits(const benchmark_case& job, execution caller) {
  static const std::size_t room = current_device().sharedMemPerBlockOptin;
  if (caller != execution::block && job.n > largest_order_in_thread) return false;
  benchmark_case one = job;
  one.count = 1;
  if (one.a_bytes() + one.output_bytes() > room) return false;
  try {
    return shape_for(request_for(job, caller)).shared_bytes <= room;
  } catch (const std::runtime_error&) {
    return true;  // The set-up then fails too, and is reported without stopping the others.
  }
}

/// A kernel takes seconds to build. So the planned ones that follow it are built beside it, and all
/// are finished before anything more is timed.
class kernel_store {
 public:
  void plan(const request& wanted) {
    if (find(wanted) == kernels_.end()) kernels_.push_back({wanted, {}, nullptr});
  }

  const void* load(const request& wanted, const launch_shape& shape) {
    const auto kernel = find(wanted);
    if (kernel->loaded != nullptr) return kernel->loaded;
    if (!kernel->code.valid()) build_from(kernel);
    cudaLibrary_t library = nullptr;
    require(cudaLibraryLoadData(&library, kernel->code.get().data(), nullptr, nullptr, 0, nullptr,
                                nullptr, 0));
    require(cudaLibraryGetKernel(&kernel->loaded, library, kernel_name));
    require(cudaFuncSetAttribute(kernel->loaded, cudaFuncAttributeMaxDynamicSharedMemorySize,
                                 static_cast<int>(shape.shared_bytes)));
    return kernel->loaded;
  }

 private:
  struct entry {
    request wanted;
    std::shared_future<std::string> code;  // Kept, since the runtime may load it lazily.
    cudaKernel_t loaded;
  };
  using place = std::vector<entry>::iterator;

  place find(const request& wanted) {
    return std::find_if(kernels_.begin(), kernels_.end(), [&](const entry& each) {
      return each.wanted.caller == wanted.caller &&
             each.wanted.job.job_name() == wanted.job.job_name();
    });
  }

  void build_from(place first) {
    const std::ptrdiff_t cores = std::max(1U, std::thread::hardware_concurrency());
    const auto last = first + std::min(cores, kernels_.end() - first);
    const auto build = [](const request& wanted) {
      return build_kernel(wanted, shape_for(wanted));
    };
    for (auto each = first; each != last; ++each) {
      if (!each->code.valid()) each->code = std::async(std::launch::async, build, each->wanted);
    }
    for (auto each = first; each != last; ++each) each->code.wait();
  }

  std::vector<entry> kernels_;
} store;

class cusolverdx_runner : public runner {
 public:
  cusolverdx_runner(const device_batch& given, execution caller)
      : runner(given),
        shape_(shape_for(request_for(given.job(), caller))),
        kernel_(store.load(request_for(given.job(), caller), shape_)) {}

  void run(std::size_t set) override {
    operands given = batch.set(set, matrix_layout::by_columns);
    long long count = batch.job().count;
    void* arguments[] = {static_cast<void*>(&given.a), static_cast<void*>(&given.b),
                         static_cast<void*>(&given.x), static_cast<void*>(&given.statuses), &count};
    const auto blocks = static_cast<unsigned>((count - 1) / shape_.matrices_per_block + 1);
    require(cudaLaunchKernel(kernel_, dim3(blocks), dim3(static_cast<unsigned>(shape_.threads)),
                             arguments, shape_.shared_bytes, batch.stream()));
  }

 private:
  launch_shape shape_;
  const void* kernel_;
};

bool add(const char* name, execution caller) {
  const auto takes = [=](const benchmark_case& job) {
    const bool is_gesv =
        job.is_plain() && (job.op == operation::solve || job.op == operation::inverse);
    const bool is_decomposition = caller == execution::block &&
                                  is_in(family::decompositions, job.op) &&
                                  job.op != operation::qr && job.op != operation::polar;
    if (!(is_gesv || is_decomposition) || !suits_peers(job) || !fits(job, caller)) return false;
    store.plan(request_for(job, caller));
    return true;
  };
  contenders().push_back({name, takes, set_up_as<cusolverdx_runner>(caller)});
  return true;
}

[[maybe_unused]] const bool added = add("cusolverdx_block", execution::block) &&
                                    add("cusolverdx_thread", execution::thread) &&
                                    add("cusolverdx_shared", execution::thread_in_shared);

}  // namespace
}  // namespace pivlet_benchmarks::cusolverdx
