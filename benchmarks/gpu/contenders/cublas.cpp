// cuBLAS: getrfBatched, getrsBatched, getriBatched, matinvBatched, trsmBatched and gelsBatched.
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

constexpr bool inverts(operation op) {
  // There is no batched potri.
  return op == operation::inverse || op == operation::lu_inverse ||
         op == operation::inverse_positive_definite;
}

template <class T, auto Getrf, auto Getrs, auto Getri, auto Matinv, auto Trsm>
class cublas_runner : public runner {
 public:
  cublas_runner(const device_batch& given, bool by_matinv)
      : runner(given),
        job_(given.job()),
        count_(static_cast<int>(job_.count)),
        by_matinv_(by_matinv),
        all_(given.set(0, matrix_layout::by_columns)),
        factored_(factors_by("cublas", given)),
        copies_(job_.op == operation::solve || (inverts(job_.op) && !by_matinv && !factored_)
                    ? job_.a_bytes() * given.sets()
                    : 0),
        pivots_(sizeof(int) * static_cast<std::size_t>(job_.count * job_.n)),
        infos_(sizeof(int) * static_cast<std::size_t>(job_.count)),
        a_pointers_(pointers_to_matrices()),
        x_pointers_(pointers_to_outputs(given)) {
    require_cublas(cublasSetStream(handle_, given.stream()));
  }

  ~cublas_runner() override { cublasSetStream(handle_, nullptr); }

  bool restore() override {
    if (copies_.bytes() > 0) copy(copies_.at(), all_.a, copies_.bytes());
    if (has_rhs(job_.op)) copy_into_outputs(&operands::b, job_.b_bytes());
    if (job_.op == operation::lu_factor) copy_into_outputs(&operands::a, job_.a_bytes());
    return !by_matinv_;
  }

  void run(std::size_t set) override {
    const int n = job_.n;
    const std::size_t first = static_cast<std::size_t>(count_) * set;
    T** const a = a_pointers_.at<T*>(first);
    T** const x = x_pointers_.at<T*>(first);
    int* const infos = infos_.at<int>();
    if (by_matinv_) return require_cublas(Matinv(handle_, n, a, n, x, n, infos, count_));
    if (job_.op == operation::solve_triangular) {
      T one{};
      if constexpr (std::is_floating_point_v<T>) {
        one = 1;
      } else {
        one.x = 1;
      }
      return require_cublas(Trsm(handle_, CUBLAS_SIDE_LEFT, CUBLAS_FILL_MODE_LOWER, CUBLAS_OP_N,
                                 CUBLAS_DIAG_NON_UNIT, n, job_.columns, &one, a, n, x, n, count_));
    }

    int* const pivots = pivots_of(set);
    if (!factored_) require_cublas(Getrf(handle_, n, a, n, pivots, infos, count_));
    if (inverts(job_.op)) require_cublas(Getri(handle_, n, a, n, pivots, x, n, infos, count_));
    if (!has_rhs(job_.op)) return;
    int bad_argument = 0;
    require_cublas(Getrs(handle_, job_.is_transposed ? CUBLAS_OP_T : CUBLAS_OP_N, n, job_.columns,
                         a, n, pivots, x, n, &bad_argument, count_));
  }

 private:
  /// The batch whose outputs are the factors, if any is.
  const device_batch* holder_of_factors() const {
    return job_.op == operation::lu_factor ? &batch : factored_.get();
  }

  device_buffer pointers_to_matrices() const {
    if (const device_batch* const holder = holder_of_factors()) return pointers_to_outputs(*holder);
    return pointers_into(copies_.bytes() > 0 ? copies_.at() : all_.a,
                         job_.bytes_of(job_.n * job_.n));
  }

  int* pivots_of(std::size_t set) const {
    const device_batch* const holder = holder_of_factors();
    if (holder == nullptr) return pivots_.at<int>();
    return holder->output<int>(holder->set(set, matrix_layout::by_columns), 1);
  }

  cublasHandle_t handle_ = shared_handle();
  benchmark_case job_;
  int count_;
  bool by_matinv_;
  operands all_;  // The sets lie one after another.
  std::unique_ptr<device_batch> factored_;
  device_buffer copies_;
  device_buffer pivots_;
  device_buffer infos_;
  device_buffer a_pointers_;
  device_buffer x_pointers_;
};

/// gelsBatched leaves each solution at the head of its b.
template <class T, auto Gels>
class gels_runner : public runner {
 public:
  explicit gels_runner(const device_batch& given)
      : runner(given),
        job_(given.job()),
        a_(job_.a_bytes() * given.sets()),
        b_(job_.b_bytes() * given.sets()),
        infos_(sizeof(int) * static_cast<std::size_t>(job_.count)),
        a_pointers_(pointers_into(a_.at(), job_.a().item_bytes)),
        b_pointers_(pointers_into(b_.at(), job_.bytes_of(job_.rows()))) {
    require_cublas(cublasSetStream(shared_handle(), given.stream()));
  }

  ~gels_runner() override { cublasSetStream(shared_handle(), nullptr); }

  bool restore() override {
    const operands all = batch.set(0, matrix_layout::by_columns);
    copy(a_.at(), all.a, a_.bytes());
    copy(b_.at(), all.b, b_.bytes());
    return true;
  }

  void run(std::size_t set) override {
    const std::size_t first = static_cast<std::size_t>(job_.count) * set;
    const int m = job_.rows();
    int bad_argument = 0;
    require_cublas(Gels(shared_handle(), CUBLAS_OP_N, m, job_.n, 1, a_pointers_.at<T*>(first), m,
                        b_pointers_.at<T*>(first), m, &bad_argument, infos_.at<int>(),
                        static_cast<int>(job_.count)));
  }

  void gather() override {
    const std::size_t x_bytes = job_.bytes_of(job_.n);
    require(cudaMemcpy2DAsync(batch.set(0, matrix_layout::by_columns).x, x_bytes, b_.at(),
                              2 * x_bytes, x_bytes, b_.bytes() / (2 * x_bytes),
                              cudaMemcpyDeviceToDevice, batch.stream()));
  }

 private:
  benchmark_case job_;
  device_buffer a_;
  device_buffer b_;
  device_buffer infos_;
  device_buffer a_pointers_;
  device_buffer b_pointers_;
};

template <class T, auto Gels>
bool add_gels() {
  const auto takes = [](const benchmark_case& job) {
    return job.op == operation::least_squares && job.type == type_of<T> && suits_peers(job);
  };
  contender cublas{"cublas", takes, set_up_as<gels_runner<T, Gels>>()};
  cublas.suits_graphs = false;
  contenders().push_back(cublas);
  return true;
}

template <class T, auto... Routines>
bool add_cublas(element_type type) {
  for (const bool by_matinv : {false, true}) {
    const auto takes = [=](const benchmark_case& job) {
      if (job.type != type || !suits_peers(job) || job.is_broadcast) return false;
      if (by_matinv)
        return inverts(job.op) && job.op != operation::lu_inverse && job.n <= largest_matinv_order;
      return inverts(job.op) || job.op == operation::solve || job.op == operation::lu_factor ||
             job.op == operation::lu_solve || job.op == operation::solve_triangular;
    };
    contender cublas{by_matinv ? "cublas_matinv" : "cublas", takes,
                     set_up_as<cublas_runner<T, Routines...>>(by_matinv)};
    cublas.suits_graphs = false;
    contenders().push_back(cublas);
  }
  return true;
}

[[maybe_unused]] const bool added =
    add_gels<float, cublasSgelsBatched>() && add_gels<double, cublasDgelsBatched>() &&
    add_cublas<float, cublasSgetrfBatched, cublasSgetrsBatched, cublasSgetriBatched,
               cublasSmatinvBatched, cublasStrsmBatched>(element_type::real_float) &&
    add_cublas<double, cublasDgetrfBatched, cublasDgetrsBatched, cublasDgetriBatched,
               cublasDmatinvBatched, cublasDtrsmBatched>(element_type::real_double) &&
    add_cublas<cuComplex, cublasCgetrfBatched, cublasCgetrsBatched, cublasCgetriBatched,
               cublasCmatinvBatched, cublasCtrsmBatched>(element_type::complex_float) &&
    add_cublas<cuDoubleComplex, cublasZgetrfBatched, cublasZgetrsBatched, cublasZgetriBatched,
               cublasZmatinvBatched, cublasZtrsmBatched>(element_type::complex_double);

}  // namespace
}  // namespace pivlet_benchmarks
