// cuBLAS: getrfBatched and then getrsBatched, or matinvBatched.
#include <cublas_v2.h>

#include <cstddef>

#include "gpu/contender.hpp"

namespace pivlet_benchmarks {
namespace {

constexpr int largest_matinv_order = 32;

void require_cublas(cublasStatus_t status) {
  if (status == CUBLAS_STATUS_SUCCESS) return;
  throw std::runtime_error(std::string("cuBLAS: ") + cublasGetStatusString(status));
}

/// One for the whole run, since making one takes longer than most benchmarks.
cublasHandle_t shared_handle() {
  static cublasHandle_t handle = nullptr;
  if (handle == nullptr) require_cublas(cublasCreate(&handle));
  return handle;
}

template <class T, auto Getrf, auto Getrs, auto Matinv>
class cublas_runner : public runner {
 public:
  explicit cublas_runner(const device_batch& given)
      : runner(given),
        n_(given.job().n),
        count_(static_cast<int>(given.job().count)),
        total_(static_cast<std::size_t>(count_) * given.sets()),
        solves_(given.job().op == operation::solve),
        all_(given.set(0, matrix_layout::by_columns)),
        factors_(solves_ ? given.job().a_bytes() * given.sets() : 0),
        pivots_(solves_ ? sizeof(int) * total_ * static_cast<std::size_t>(n_) : 0),
        infos_(sizeof(int) * total_),
        a_pointers_(pointers_into<T>(solves_ ? factors_.at() : all_.a, n_ * n_)),
        x_pointers_(pointers_into<T>(all_.x, solves_ ? n_ : n_ * n_)) {
    require_cublas(cublasSetStream(handle_, given.stream()));
  }

  ~cublas_runner() override { cublasSetStream(handle_, nullptr); }

  bool restore() override {
    if (!solves_) return false;
    copy(factors_.at(), all_.a, factors_.bytes());
    copy(all_.x, all_.b, batch.job().b_bytes() * batch.sets());
    return true;
  }

  void run(std::size_t set) override {
    const std::size_t first = static_cast<std::size_t>(count_) * set;
    T** const a = a_pointers_.at<T*>(first);
    T** const x = x_pointers_.at<T*>(first);
    int* const infos = infos_.at<int>(first);
    if (!solves_) return require_cublas(Matinv(handle_, n_, a, n_, x, n_, infos, count_));

    int* const pivots = pivots_.at<int>(first * static_cast<std::size_t>(n_));
    int bad_argument = 0;
    require_cublas(Getrf(handle_, n_, a, n_, pivots, infos, count_));
    require_cublas(Getrs(handle_, CUBLAS_OP_N, n_, 1, a, n_, pivots, x, n_, &bad_argument, count_));
  }

 private:
  cublasHandle_t handle_ = shared_handle();
  int n_;
  int count_;
  std::size_t total_;
  bool solves_;
  operands all_;  // The sets lie one after another.
  device_buffer factors_;
  device_buffer pivots_;
  device_buffer infos_;
  device_buffer a_pointers_;
  device_buffer x_pointers_;
};

template <class T, auto Getrf, auto Getrs, auto Matinv>
bool add_cublas(element_type type) {
  const auto takes = [=](const benchmark_case& job) {
    return job.type == type && suits_lu_peers(job) &&
           (job.op == operation::solve || job.n <= largest_matinv_order);
  };
  contender cublas{"cublas", takes, set_up_as<cublas_runner<T, Getrf, Getrs, Matinv>>()};
  cublas.suits_graphs = false;
  contenders().push_back(cublas);
  return true;
}

[[maybe_unused]] const bool added =
    add_cublas<float, cublasSgetrfBatched, cublasSgetrsBatched, cublasSmatinvBatched>(
        element_type::real_float) &&
    add_cublas<double, cublasDgetrfBatched, cublasDgetrsBatched, cublasDmatinvBatched>(
        element_type::real_double) &&
    add_cublas<cuComplex, cublasCgetrfBatched, cublasCgetrsBatched, cublasCmatinvBatched>(
        element_type::complex_float) &&
    add_cublas<cuDoubleComplex, cublasZgetrfBatched, cublasZgetrsBatched, cublasZmatinvBatched>(
        element_type::complex_double);

}  // namespace
}  // namespace pivlet_benchmarks
