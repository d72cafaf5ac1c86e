#include "gpu/device_batch.hpp"

#include <algorithm>
#include <utility>

#include "common/check.hpp"
#include "pivlet/status.hpp"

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

std::size_t status_bytes(const benchmark_case& job) {
  return sizeof(pivlet::status) * static_cast<std::size_t>(job.count);
}

}  // namespace

device_batch::device_batch(const benchmark_case& job, std::size_t sets, std::string data_folder)
    : job_(job),
      outputs_(job.outputs()),
      sets_(sets),
      data_folder_(std::move(data_folder)),
      stream_(create<cudaStream_t, cudaStreamDestroy>(cudaStreamCreate)),
      by_rows_(upload(matrix_layout::by_rows)),
      by_columns_(upload(matrix_layout::by_columns)),
      x_(job.output_bytes() * sets),
      statuses_(status_bytes(job) * sets) {}

device_batch::inputs device_batch::upload(matrix_layout layout) const {
  inputs made{workload(sample_of(job_), layout, data_folder_),
              device_buffer(job_.a_bytes() * sets_), device_buffer(job_.b_bytes() * sets_)};
  const benchmark_case& sample = made.sample.job();
  transfer(made.a.at(), made.sample.a(), sample.a_bytes(), cudaMemcpyHostToDevice);
  repeat(made.a.at(), sample.a_bytes(), made.a.bytes());
  for (std::size_t i = 0; i < sample.inputs().size(); ++i) {
    const operand from = sample.inputs()[i];
    const operand to = job_.inputs()[i];
    transfer(made.b.at(to.offset), static_cast<const char*>(made.sample.b()) + from.offset,
             from.end - from.offset, cudaMemcpyHostToDevice);
    repeat(made.b.at(to.offset), from.end - from.offset, to.end - to.offset);
  }
  repeat(made.b.at(), job_.b_bytes(), made.b.bytes());
  return made;
}

operands device_batch::set(std::size_t index, matrix_layout layout) const {
  const auto part = [&](const device_buffer& all) { return all.at(all.bytes() / sets_ * index); };
  return {part(in(layout).a), part(in(layout).b), part(x_), part(statuses_)};
}

void device_batch::poison_outputs() const {
  require(cudaMemsetAsync(x_.at(), 0xff, x_.bytes(), stream()));
  require(cudaMemsetAsync(statuses_.at(), 0xff, statuses_.bytes(), stream()));
}

std::string device_batch::find_fault(matrix_layout layout, status_kind statuses) const {
  const workload& work = in(layout).sample;
  const benchmark_case& sample = work.job();
  for (const bool from_end : {false, true}) {
    buffer x(sample.output_bytes());
    const std::size_t set_start = from_end ? x_.bytes() - job_.output_bytes() : 0;
    for (std::size_t i = 0; i < outputs_.size(); ++i) {
      const operand part = sample.outputs()[i];
      const std::size_t bytes = part.end - part.offset;
      const std::size_t start = from_end ? outputs_[i].end - bytes : outputs_[i].offset;
      transfer(static_cast<char*>(x.data()) + part.offset, x_.at(set_start + start), bytes,
               cudaMemcpyDeviceToHost);
    }
    buffer verdicts(status_bytes(sample));
    transfer(verdicts.data(), statuses_.at(from_end ? statuses_.bytes() - verdicts.bytes() : 0),
             verdicts.bytes(), cudaMemcpyDeviceToHost);
    const std::string fault = pivlet_benchmarks::find_fault(
        work, x.data(), statuses == status_kind::none ? nullptr : verdicts.data(),
        statuses == status_kind::checked);
    if (!fault.empty()) return (from_end ? "at the end, " : "") + fault;
  }
  return "";
}

void device_batch::repeat(char* memory, std::size_t filled, std::size_t bytes) const {
  for (; filled < bytes; filled *= 2)
    transfer(memory + filled, memory, std::min(filled, bytes - filled), cudaMemcpyDeviceToDevice);
}

void device_batch::transfer(void* target, const void* source, std::size_t bytes,
                            cudaMemcpyKind kind) const {
  require(cudaMemcpyAsync(target, source, bytes, kind, stream()));
  require(cudaStreamSynchronize(stream()));
}

}  // namespace pivlet_benchmarks
