#include "gpu/contenders/cusolverdx/build.hpp"

#if __has_include(<libcusolverdx.h>)  // The linters read this file with or without it.

#include <libcusolverdx.h>
#include <nvJitLink.h>
#include <nvrtc.h>

#include <mutex>
#include <sstream>
#include <stdexcept>
#include <vector>

#include "cusolverdx_kernels_text.hpp"

namespace pivlet_benchmarks::cusolverdx {
namespace {

constexpr const char* solver_name = "cusolverdx_routine";

struct routine {
  cusolverdxFunction function;
  const char* parameters;
  const char* block_caller;  ///< In kernels.cuh.
};

routine routine_for(operation op) {
  if (op == operation::least_squares) return {CUSOLVERDX_FUNCTION_GELS, "T*, T*, T*", "fit"};
  if (op == operation::symmetric_eigen)
    return {CUSOLVERDX_FUNCTION_HEEV, "T*, T*, T*, int*", "find_eigenvectors"};
  if (op == operation::svd)
    return {CUSOLVERDX_FUNCTION_GESVD, "T*, T*, T*, T*, T*, int*", "find_svd"};
  return {CUSOLVERDX_FUNCTION_GESV_PARTIAL_PIVOT, "T*, int*, T*, int*", "solve_together"};
}

/// The three libraries all hand out their text and code by a size, and then the bytes.
template <class Handle, class GetSize, class Get>
std::string fetch(Handle handle, GetSize get_size, Get get) {
  std::size_t size = 0;
  if (get_size(handle, &size) != 0) throw std::runtime_error("cuSolverDx: a step has no output");
  std::string bytes(size, '\0');
  if (get(handle, bytes.data()) != 0) throw std::runtime_error("cuSolverDx: an output is lost");
  return bytes;
}

void require(commondxStatusType status) {
  if (status == COMMONDX_SUCCESS) return;
  std::size_t size = 0;
  commondxGetLastErrorStrSize(&size);
  std::string message(size, '\0');
  commondxGetLastErrorStr(&status, size, message.data());
  throw std::runtime_error("cuSolverDx: " + message);
}

bool is_complex(element_type type) {
  return type == element_type::complex_float || type == element_type::complex_double;
}

class solver {
 public:
  /// With no `matrices_per_block`, it serves to ask for a suggestion.
  solver(const request& wanted, int matrices_per_block) : architecture_(wanted.architecture * 10) {
    const benchmark_case& job = wanted.job;
    const bool is_single =
        job.type == element_type::real_float || job.type == element_type::complex_float;
    const bool is_block = wanted.caller == execution::block;
    const long long size[] = {job.rows(), job.n, job.op == operation::inverse ? job.n : 1};
    require(cusolverdxCreateDescriptor(&handle_));
    require(cusolverdxSetOperatorInt64s(handle_, CUSOLVERDX_OPERATOR_SIZE, 3, size));
    require(cusolverdxSetOptionStr(handle_, COMMONDX_OPTION_SYMBOL_NAME, solver_name));
    set(CUSOLVERDX_OPERATOR_FUNCTION, routine_for(job.op).function);
    if (job.op == operation::symmetric_eigen) {
      set(CUSOLVERDX_OPERATOR_FILL_MODE, CUSOLVERDX_FILL_MODE_LOWER);
      set(CUSOLVERDX_OPERATOR_JOB, CUSOLVERDX_JOB_OVERWRITE_VECTORS);
    } else if (job.op == operation::svd) {
      // V^T by rows is V by columns.
      const long long orders[] = {CUSOLVERDX_ARRANGEMENT_COL_MAJOR,
                                  CUSOLVERDX_ARRANGEMENT_COL_MAJOR,
                                  CUSOLVERDX_ARRANGEMENT_ROW_MAJOR};
      require(cusolverdxSetOperatorInt64s(handle_, CUSOLVERDX_OPERATOR_ARRANGEMENT, 3, orders));
      set(CUSOLVERDX_OPERATOR_JOB, CUSOLVERDX_JOB_ALL_VECTORS);
    }
    set(CUSOLVERDX_OPERATOR_API, CUSOLVERDX_API_SMEM);
    set(CUSOLVERDX_OPERATOR_TYPE,
        is_complex(job.type) ? CUSOLVERDX_TYPE_COMPLEX : CUSOLVERDX_TYPE_REAL);
    set(CUSOLVERDX_OPERATOR_PRECISION, is_single ? COMMONDX_PRECISION_F32 : COMMONDX_PRECISION_F64);
    set(CUSOLVERDX_OPERATOR_SM, architecture_);
    set(CUSOLVERDX_OPERATOR_EXECUTION,
        is_block ? COMMONDX_EXECUTION_BLOCK : COMMONDX_EXECUTION_THREAD);
    if (is_block && matrices_per_block > 0) {
      set(CUSOLVERDX_OPERATOR_BATCHES_PER_BLOCK, matrices_per_block);
    }
  }
  solver(const solver&) = delete;
  solver& operator=(const solver&) = delete;
  ~solver() { cusolverdxDestroyDescriptor(handle_); }

  int trait(cusolverdxTraitType which) const {
    long long value = 0;
    require(cusolverdxGetTraitInt64(handle_, which, &value));
    return static_cast<int>(value);
  }

  /// The suggested number, since none was set.
  int threads() const {
    long long block[3] = {};
    require(cusolverdxGetTraitInt64s(handle_, CUSOLVERDX_TRAIT_BLOCK_DIM, 3, block));
    if (block[1] * block[2] != 1) throw std::runtime_error("cuSolverDx: its block is not a line");
    return static_cast<int>(block[0]);
  }

  std::string entry_point() const {
    commondxCode code = 0;
    std::size_t size = 0;
    require(commondxCreateCode(&code));
    require(commondxSetCodeOptionInt64(code, COMMONDX_OPTION_TARGET_SM, architecture_));
    require(cusolverdxFinalizeCode(code, handle_));
    require(commondxGetCodeLTOIRSize(code, &size));
    std::string bytes(size, '\0');
    require(commondxGetCodeLTOIR(code, size, bytes.data()));
    require(commondxDestroyCode(code));
    return bytes;
  }

  std::string library() const {
    std::size_t size = 0;
    require(cusolverdxGetUniversalFATBINSize(handle_, &size));
    std::string bytes(size, '\0');
    require(cusolverdxGetUniversalFATBIN(handle_, size, bytes.data()));
    return bytes;
  }

 private:
  void set(cusolverdxOperatorType which, long long value) const {
    require(cusolverdxSetOperatorInt64(handle_, which, value));
  }

  /// libmathdx does not say that it is thread-safe, so only one solver exists at a time.
  inline static std::mutex turn;

  std::lock_guard<std::mutex> lock_{turn};
  cusolverdxDescriptor handle_ = 0;
  int architecture_;
};

std::string kernel_source(const request& wanted, const launch_shape& shape) {
  constexpr const char* types[] = {"float", "double", "float2", "double2"};
  std::ostringstream text;
  text << kernels_text << "using T = " << types[static_cast<int>(wanted.job.type)] << ";\n"
       << "extern \"C\" __device__ void " << solver_name << "("
       << routine_for(wanted.job.op).parameters << ");\n"
       << "extern \"C\" __global__ void __launch_bounds__(" << shape.threads << ") " << kernel_name
       << "(const T* a, const T* b, T* x, unsigned char* failures, long long count) {\n"
       << "  extern __shared__ double2 shared[];\n"
       << "  pivlet_benchmarks::block_of_systems<T, " << wanted.job.n << ", " << std::boolalpha
       << (wanted.job.op == operation::inverse) << ", " << shape.matrices_per_block << ", "
       << shape.threads << ">{a, b, x, failures, count}."
       << (wanted.caller == execution::block ? routine_for(wanted.job.op).block_caller
                                             : "solve_apart")
       << "<" << solver_name;
  if (wanted.caller != execution::block) text << ", " << (wanted.caller == execution::thread);
  text << ">(shared);\n}\n";
  return text.str();
}

std::string compile(const std::string& source, int architecture) {
  const std::string target = "-arch=compute_" + std::to_string(architecture);
  const char* const options[] = {"-std=c++17", "-dlto", "-rdc=true", target.c_str()};
  nvrtcProgram program = nullptr;
  nvrtcCreateProgram(&program, source.c_str(), "kernels.cuh", 0, nullptr, nullptr);
  if (nvrtcCompileProgram(program, std::size(options), options) != NVRTC_SUCCESS) {
    throw std::runtime_error("NVRTC: " +
                             fetch(program, nvrtcGetProgramLogSize, nvrtcGetProgramLog));
  }
  std::string code = fetch(program, nvrtcGetLTOIRSize, nvrtcGetLTOIR);
  nvrtcDestroyProgram(&program);
  return code;
}

std::string link(std::initializer_list<std::string> parts, const request& wanted) {
  const bool is_ptx = wanted.code == code_kind::ptx;
  const std::string target = "-arch=sm_" + std::to_string(wanted.architecture);
  std::vector<const char*> options = {"-lto", "-O3", target.c_str()};
  if (is_ptx) options.push_back("-ptx");
  nvJitLinkHandle linker = nullptr;
  nvJitLinkResult result =
      nvJitLinkCreate(&linker, static_cast<unsigned>(options.size()), options.data());
  for (const std::string& part : parts) {
    if (result != NVJITLINK_SUCCESS) break;
    result = nvJitLinkAddData(linker, NVJITLINK_INPUT_ANY, part.data(), part.size(), "part");
  }
  if (result != NVJITLINK_SUCCESS || nvJitLinkComplete(linker) != NVJITLINK_SUCCESS) {
    throw std::runtime_error("nvJitLink: " +
                             fetch(linker, nvJitLinkGetErrorLogSize, nvJitLinkGetErrorLog));
  }
  std::string code = is_ptx ? fetch(linker, nvJitLinkGetLinkedPtxSize, nvJitLinkGetLinkedPtx)
                            : fetch(linker, nvJitLinkGetLinkedCubinSize, nvJitLinkGetLinkedCubin);
  nvJitLinkDestroy(&linker);
  return code;
}

}  // namespace

launch_shape shape_for(const request& wanted) {
  const benchmark_case& job = wanted.job;
  const auto n = static_cast<std::size_t>(job.n);
  const std::size_t a_size = n * n;
  const std::size_t x_size = n * static_cast<std::size_t>(job.outputs().front().columns);
  if (wanted.caller != execution::block) {
    constexpr int threads = 64;
    return {threads, threads, job.element_bytes() * threads * ((a_size | 1) + (x_size | 1))};
  }
  const int matrices = solver(wanted, 0).trait(CUSOLVERDX_TRAIT_SUGGESTED_BATCHES_PER_BLOCK);
  const solver chosen(wanted, matrices);
  std::size_t each = job.element_bytes() * (a_size + x_size) + sizeof(int) * (n + 1);
  std::size_t workspace = 0;
  if (job.op == operation::least_squares) {
    each = job.element_bytes() * (2 * a_size + 3 * n);
  } else if (is_in(family::decompositions, job.op)) {
    each = job.element_bytes() * ((job.op == operation::svd ? 3 : 1) * a_size + n + 1);
    workspace = job.bytes_of(chosen.trait(CUSOLVERDX_TRAIT_WORKSPACE_SIZE));
  }
  return {matrices, chosen.threads(), each * static_cast<std::size_t>(matrices) + workspace};
}

std::string build_kernel(const request& wanted, const launch_shape& shape) {
  const auto [entry_point, library] = [&] {
    const solver chosen(wanted, shape.matrices_per_block);
    return std::pair(chosen.entry_point(), chosen.library());
  }();
  return link({compile(kernel_source(wanted, shape), wanted.architecture), entry_point, library},
              wanted);
}

}  // namespace pivlet_benchmarks::cusolverdx

#endif
