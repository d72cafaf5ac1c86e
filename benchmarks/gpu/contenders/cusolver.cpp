// cuSOLVER: potrfBatched, potrsBatched, syevjBatched, and gesvdjBatched.
#include <cusolverDn.h>

#include <algorithm>
#include <cstddef>

#include "gpu/contender.hpp"

namespace pivlet_benchmarks {
namespace {

constexpr cublasFillMode_t lower = CUBLAS_FILL_MODE_LOWER;
constexpr cusolverEigMode_t with_vectors = CUSOLVER_EIG_MODE_VECTOR;

/// The most matrices in one call of a Jacobi routine. syevjBatched is reported to need over 1,000
/// elements of workspace for each, and to fail at two million, where an int cannot count them
/// (https://github.com/cupy/cupy/issues/7261). This many take 1 GB in double, and fill any card.
constexpr int jacobi_chunk = 1 << 17;
constexpr int largest_jacobi_order = 32;

void require_cusolver(cusolverStatus_t status) {
  if (status == CUSOLVER_STATUS_SUCCESS) return;
  throw std::runtime_error("cuSOLVER: status " + std::to_string(static_cast<int>(status)));
}

template <class Handle, auto Destroy>
owned<Handle, Destroy> create_with(cusolverStatus_t (*function)(Handle*)) {
  Handle handle{};
  require_cusolver(function(&handle));
  return owned<Handle, Destroy>(handle);
}

class cusolver_runner : public runner {
 protected:
  explicit cusolver_runner(const device_batch& given)
      : runner(given),
        n(given.job().n),
        count(static_cast<int>(given.job().count)),
        all(given.set(0, matrix_layout::by_columns)),
        infos(sizeof(int) * static_cast<std::size_t>(count)) {
    require_cusolver(cusolverDnSetStream(handle.get(), given.stream()));
  }

  operands set_at(std::size_t set) const { return batch.set(set, matrix_layout::by_columns); }

  int largest_chunk() const { return std::min(count, jacobi_chunk); }

  /// Gives `call` each chunk's first matrix and its count. One stream runs the chunks in turn, so
  /// they can share a workspace.
  template <class Call>
  void for_each_chunk(Call call) const {
    for (std::ptrdiff_t first = 0; first < count; first += jacobi_chunk)
      require_cusolver(call(first, std::min(static_cast<int>(count - first), jacobi_chunk)));
  }

  owned<cusolverDnHandle_t, cusolverDnDestroy> handle =
      create_with<cusolverDnHandle_t, cusolverDnDestroy>(cusolverDnCreate);
  int n;
  int count;
  operands all;  // The sets lie one after another.
  device_buffer infos;
};

template <class T, auto Potrf, auto Potrs>
class cholesky_runner : public cusolver_runner {
 public:
  explicit cholesky_runner(const device_batch& given)
      : cusolver_runner(given),
        op_(given.job().op),
        factored_(factors_by("cusolver", given)),
        copies_(op_ == operation::solve_positive_definite ? given.job().a_bytes() * given.sets()
                                                          : 0),
        a_pointers_(copies_.bytes() > 0 ? pointers_into(copies_.at(), given.job().bytes_of(n * n))
                                        : pointers_to_outputs(factored_ ? *factored_ : given)),
        x_pointers_(pointers_to_outputs(given)) {}

  bool restore() override {
    if (copies_.bytes() > 0) copy(copies_.at(), all.a, copies_.bytes());
    copy_into_outputs(has_rhs(op_) ? &operands::b : &operands::a, batch.job().output_bytes());
    return true;
  }

  void run(std::size_t set) override {
    const std::size_t first = static_cast<std::size_t>(count) * set;
    T** const a = a_pointers_.at<T*>(first);
    if (!factored_) require_cusolver(Potrf(handle.get(), lower, n, a, n, infos.at<int>(), count));
    if (!has_rhs(op_)) return;
    require_cusolver(Potrs(handle.get(), lower, n, 1, a, n, x_pointers_.at<T*>(first), n,
                           infos.at<int>(), count));
  }

 private:
  operation op_;
  std::unique_ptr<device_batch> factored_;
  device_buffer copies_;
  device_buffer a_pointers_;
  device_buffer x_pointers_;
};

/// The vectors take the place of the matrices.
template <class T, auto WorkLength, auto Syevj>
class eigen_runner : public cusolver_runner {
 public:
  explicit eigen_runner(const device_batch& given) : cusolver_runner(given) {
    require_cusolver(WorkLength(handle.get(), with_vectors, lower, n, batch.output<T>(all, 1), n,
                                batch.output<T>(all, 0), &work_length_, settings_.get(),
                                largest_chunk()));
    work_ = device_buffer(sizeof(T) * static_cast<std::size_t>(work_length_));
  }

  bool restore() override {
    for (std::size_t set = 0; set < batch.sets(); ++set)
      copy(batch.output<T>(set_at(set), 1), set_at(set).a, batch.job().a_bytes());
    return true;
  }

  void run(std::size_t set) override {
    const operands given = set_at(set);
    T* const values = batch.output<T>(given, 0);
    T* const vectors = batch.output<T>(given, 1);
    for_each_chunk([&](std::ptrdiff_t first, int size) {
      return Syevj(handle.get(), with_vectors, lower, n, vectors + first * n * n, n,
                   values + first * n, work_.at<T>(), work_length_, infos.at<int>() + first,
                   settings_.get(), size);
    });
  }

 private:
  owned<syevjInfo_t, cusolverDnDestroySyevjInfo> settings_ =
      create_with<syevjInfo_t, cusolverDnDestroySyevjInfo>(cusolverDnCreateSyevjInfo);
  int work_length_ = 0;
  device_buffer work_;
};

template <class T, auto WorkLength, auto Gesvdj>
class svd_runner : public cusolver_runner {
 public:
  explicit svd_runner(const device_batch& given)
      : cusolver_runner(given), copies_(given.job().a_bytes() * given.sets()) {
    require_cusolver(WorkLength(handle.get(), with_vectors, n, n, copies_.at<T>(), n,
                                batch.output<T>(all, 1), batch.output<T>(all, 0), n,
                                batch.output<T>(all, 2), n, &work_length_, settings_.get(),
                                largest_chunk()));
    work_ = device_buffer(sizeof(T) * static_cast<std::size_t>(work_length_));
  }

  bool restore() override {
    copy(copies_.at(), all.a, copies_.bytes());
    return true;
  }

  void run(std::size_t set) override {
    const operands given = set_at(set);
    T* const a = copies_.at<T>(batch.job().a_bytes() / sizeof(T) * set);
    T* const u = batch.output<T>(given, 0);
    T* const values = batch.output<T>(given, 1);
    T* const v = batch.output<T>(given, 2);
    for_each_chunk([&](std::ptrdiff_t first, int size) {
      const std::ptrdiff_t entry = first * n * n;
      return Gesvdj(handle.get(), with_vectors, n, n, a + entry, n, values + first * n, u + entry,
                    n, v + entry, n, work_.at<T>(), work_length_, infos.at<int>() + first,
                    settings_.get(), size);
    });
  }

 private:
  owned<gesvdjInfo_t, cusolverDnDestroyGesvdjInfo> settings_ =
      create_with<gesvdjInfo_t, cusolverDnDestroyGesvdjInfo>(cusolverDnCreateGesvdjInfo);
  device_buffer copies_;
  int work_length_ = 0;
  device_buffer work_;
};

template <class Runner>
void add(operation op, element_type type) {
  const auto takes = [=](const benchmark_case& job) {
    return job.op == op && job.type == type && suits_peers(job) &&
           (is_in(family::factorisations, op) || job.n <= largest_jacobi_order);
  };
  contender cusolver{"cusolver", takes, set_up_as<Runner>()};
  cusolver.suits_graphs = false;
  contenders().push_back(cusolver);
}

[[maybe_unused]] const bool added = [] {
  constexpr element_type in_float = element_type::real_float;
  constexpr element_type in_double = element_type::real_double;
  for (const operation op :
       {operation::cholesky, operation::cholesky_solve, operation::solve_positive_definite}) {
    add<cholesky_runner<float, cusolverDnSpotrfBatched, cusolverDnSpotrsBatched>>(op, in_float);
    add<cholesky_runner<double, cusolverDnDpotrfBatched, cusolverDnDpotrsBatched>>(op, in_double);
    add<cholesky_runner<cuComplex, cusolverDnCpotrfBatched, cusolverDnCpotrsBatched>>(
        op, element_type::complex_float);
  }
  add<eigen_runner<float, cusolverDnSsyevjBatched_bufferSize, cusolverDnSsyevjBatched>>(
      operation::symmetric_eigen, in_float);
  add<eigen_runner<double, cusolverDnDsyevjBatched_bufferSize, cusolverDnDsyevjBatched>>(
      operation::symmetric_eigen, in_double);
  add<svd_runner<float, cusolverDnSgesvdjBatched_bufferSize, cusolverDnSgesvdjBatched>>(
      operation::svd, in_float);
  add<svd_runner<double, cusolverDnDgesvdjBatched_bufferSize, cusolverDnDgesvdjBatched>>(
      operation::svd, in_double);
  return true;
}();

}  // namespace
}  // namespace pivlet_benchmarks
