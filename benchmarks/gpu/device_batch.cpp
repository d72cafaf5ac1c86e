#include "gpu/device_batch.hpp"

#include <algorithm>

#include "pivlet/core/status.hpp"

namespace pivlet_benchmarks {
namespace {

/// Small enough to make and check in a few hundredths of a second, and a divisor of the count.
benchmark_case sample_of(benchmark_case job) {
  constexpr std::int64_t most_elements = 1 << 20;
  // Of 512 matrices, five are spoilt.
  const std::int64_t fewest = job.data == data_kind::doubtful ? 512 : 16;
  while (job.count > fewest && job.count * job.n * job.n > most_elements) job.count /= 2;
  return job;
}

buffer transposed(const void* matrices, const benchmark_case& job) {
  buffer result(job.a_bytes());
  with_type(job.type, [&](auto zero) {
    const auto* from = static_cast<const decltype(zero)*>(matrices);
    auto* to = static_cast<decltype(zero)*>(result.data());
    const int n = job.n;
    for (std::int64_t item = 0; item < job.count; ++item, from += n * n, to += n * n) {
      for (int k = 0; k < n * n; ++k) to[k] = from[k % n * n + k / n];
    }
  });
  return result;
}

std::size_t status_bytes(const benchmark_case& job) {
  return sizeof(pivlet::status) * static_cast<std::size_t>(job.count);
}

}  // namespace

device_batch::device_batch(const benchmark_case& job, std::size_t sets,
                           const std::string& data_folder)
    : job_(job),
      sets_(sets),
      sample_(sample_of(job), data_folder),
      stream_(create<cudaStream_t, cudaStreamDestroy>(cudaStreamCreate)),
      a_by_rows_(job.a_bytes() * sets),
      a_by_columns_(job.a_bytes() * sets),
      b_(job.b_bytes() * sets),
      x_(job.output_bytes() * sets),
      statuses_(status_bytes(job) * sets) {
  const benchmark_case& sample = sample_.job();
  fill(a_by_rows_, sample_.a(), sample.a_bytes());
  fill(a_by_columns_, transposed(sample_.a(), sample).data(), sample.a_bytes());
  if (job.op == operation::solve) fill(b_, sample_.b(), sample.b_bytes());
}

operands device_batch::set(std::size_t index, matrix_layout layout) const {
  const auto part = [&](const device_buffer& all) { return all.at(all.bytes() / sets_ * index); };
  return {part(layout == matrix_layout::by_rows ? a_by_rows_ : a_by_columns_), part(b_), part(x_),
          part(statuses_)};
}

void device_batch::poison_outputs() const {
  require(cudaMemsetAsync(x_.at(), 0xff, x_.bytes(), stream()));
  require(cudaMemsetAsync(statuses_.at(), 0xff, statuses_.bytes(), stream()));
}

std::string device_batch::find_fault(matrix_layout layout, status_kind statuses) const {
  const benchmark_case& sample = sample_.job();
  for (const bool from_end : {false, true}) {
    buffer x = download(x_, sample.output_bytes(), from_end);
    if (job_.op == operation::inverse && layout == matrix_layout::by_columns) {
      x = transposed(x.data(), sample);
    }
    const buffer verdicts = download(statuses_, status_bytes(sample), from_end);
    const std::string fault = pivlet_benchmarks::find_fault(
        sample_, x.data(), statuses == status_kind::none ? nullptr : verdicts.data(),
        statuses == status_kind::checked);
    if (!fault.empty()) return (from_end ? "at the end, " : "") + fault;
  }
  return "";
}

void device_batch::fill(const device_buffer& target, const void* sample, std::size_t bytes) const {
  require(cudaMemcpyAsync(target.at(), sample, bytes, cudaMemcpyHostToDevice, stream()));
  for (std::size_t filled = bytes; filled < target.bytes(); filled *= 2) {
    require(cudaMemcpyAsync(target.at(filled), target.at(),
                            std::min(filled, target.bytes() - filled), cudaMemcpyDeviceToDevice,
                            stream()));
  }
  require(cudaStreamSynchronize(stream()));
}

buffer device_batch::download(const device_buffer& source, std::size_t bytes, bool from_end) const {
  buffer result(bytes);
  require(cudaMemcpyAsync(result.data(), source.at(from_end ? source.bytes() - bytes : 0), bytes,
                          cudaMemcpyDeviceToHost, stream()));
  require(cudaStreamSynchronize(stream()));
  return result;
}

}  // namespace pivlet_benchmarks
