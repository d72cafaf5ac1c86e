// The gate on real at::Tensors, with the kinds that PyTorch's dispatcher keeps from an operator.
#include <ATen/core/Tensor.h>
#include <ATen/dlpack.h>
#include <ATen/ops/_add_batch_dim.h>
#include <ATen/ops/_efficientzerotensor.h>
#include <ATen/ops/_nested_tensor_from_tensor_list.h>
#include <ATen/ops/arange.h>
#include <ATen/ops/from_blob.h>

// c10 has macros of these names too.
#undef CHECK
#undef CHECK_EQ
#undef CHECK_NE
#undef CHECK_LT
#undef CHECK_LE
#undef CHECK_GT
#undef CHECK_GE
#include <doctest/doctest.h>

#include <complex>
#include <cstdint>
#include <string>
#include <utility>

#include "pivlet/interop/dlpack.hpp"
#include "pivlet/interop/torch.hpp"

static_assert(DLPACK_MAJOR_VERSION == 1, "refusals_test.cpp is linked in for its versioned cases");

namespace {

using pivlet::dynamic_extent;
using pivlet::on_cpu;
using pivlet::view_tensor;

at::Tensor numbered(at::ScalarType type = at::kFloat) {
  return at::arange(96, at::kFloat).to(type).view({2, 3, 4, 4});
}

/// What a refusal says came.
template <class T = const float, class Place = on_cpu>
std::string got(const at::Tensor& tensor, Place place = {}) {
  const std::string message = view_tensor<T, 4, 4>(tensor, "a", place).error.message();
  return message.empty() ? "accepted" : message.substr(message.find(", got ") + 6);
}

TEST_CASE("a view names the tensor's own elements") {
  const at::Tensor a = numbered();
  for (const at::Tensor& tensor :
       {a, a.transpose(2, 3), a[1][2], a.slice(1, 2), a.slice(2, 1).slice(3, 0, 4, 2),
        a[1][1].expand({5, 2, 4, 4}), a.slice(0, 0, 0)}) {
    const auto view =
        view_tensor<const float, dynamic_extent, dynamic_extent>(tensor, "a", on_cpu{}).or_throw();
    const at::Tensor flat = tensor.reshape({view.count(), view.extent(1), view.extent(2)});
    for (std::int64_t i = 0; i < flat.numel(); ++i) {
      const std::int64_t item = i / (flat.size(1) * flat.size(2));
      const std::int64_t row = i / flat.size(2) % flat.size(1);
      const std::int64_t column = i % flat.size(2);
      REQUIRE(&view(item, row, column) == flat[item][row][column].const_data_ptr<float>());
    }
  }
  CHECK(got(a.transpose(0, 1)).find("make it contiguous") != std::string::npos);
}

TEST_CASE("each of PyTorch's types has its name") {
  CHECK(got<std::complex<float>>(numbered(at::kComplexFloat)) == "accepted");
  CHECK(got<c10::complex<double>>(numbered(at::kComplexDouble)) == "accepted");
  CHECK(got<pivlet::status>(numbered(at::kByte)) == "accepted");
  CHECK(got<int>(numbered(at::kInt)) == "accepted");
  CHECK(got<std::int64_t>(numbered(at::kLong)) == "accepted");
  CHECK(got(numbered(at::kDouble)) == "float64");
  CHECK(got(numbered(at::kHalf)) == "float16");
  CHECK(got(numbered(at::kBFloat16)) == "bfloat16");
  CHECK(got<pivlet::status>(numbered(at::kBool)) == "bool");
  CHECK(got<pivlet::status>(numbered(at::kChar)) == "int8");
  CHECK(got<pivlet::status>(numbered(at::kFloat8_e5m2)) == "Float8_e5m2");
}

TEST_CASE("a CUDA tensor's index must match") {
  // It only claims to be on a GPU, and is never read.
  alignas(8) char memory[128];
  const auto on_second = [&](at::ScalarType type) {
    const at::Device device(at::kCUDA, 1);
    c10::Storage storage({}, sizeof memory, c10::DataPtr(memory, device));
    at::Tensor tensor = at::detail::make_tensor<c10::TensorImpl>(
        std::move(storage), c10::DispatchKey::CUDA, c10::scalarTypeToTypeMeta(type));
    tensor.unsafeGetTensorImpl()->set_sizes_contiguous({4, 4});
    return tensor;
  };
  CHECK(got(on_second(at::kFloat), pivlet::on_cuda{1}) == "accepted");
  CHECK(got(on_second(at::kFloat), pivlet::on_cuda{0}) == "a tensor on cuda:1");
  CHECK(got(on_second(at::kFloat)) == "a tensor on cuda:1");
  CHECK(got(on_second(at::kDouble), pivlet::on_cuda{1}) == "float64");
  CHECK(got(numbered(), pivlet::on_cuda{0}) == "a tensor on cpu");
}

TEST_CASE("a tensor whose memory does not hold its values is refused, with the remedy") {
  CHECK(got({}) == "an undefined tensor");
  CHECK(got(numbered().to(at::kMeta)) == "a tensor on meta");
  CHECK(got(numbered().to_sparse()) == "a sparse or opaque layout; call to_dense()");
  CHECK(got(numbered()[0][0].to_sparse_csr()) == "a sparse or opaque layout; call to_dense()");
  CHECK(got(numbered()._neg_view()) == "a lazy negation; call resolve_neg()");
  CHECK(got(numbered()._neg_view().resolve_neg()) == "accepted");
  using complex = const std::complex<float>;
  CHECK(got<complex>(numbered(at::kComplexFloat).conj()) ==
        "a lazy conjugate; call resolve_conj()");
  CHECK(got<complex>(numbered(at::kComplexFloat).conj().resolve_conj()) == "accepted");
  CHECK(got(at::_efficientzerotensor({4, 4})) == "a lazy tensor of zeros; call clone()");
  CHECK(got(at::_nested_tensor_from_tensor_list({numbered(), numbered()})) ==
        "a nested tensor; pad it, or pass each of its parts");
  CHECK(got(at::_add_batch_dim(numbered(), 0, 1)) ==
        "a traced or wrapped tensor; view it inside a registered operator");

  const at::Tensor freed = numbered()[1];
  freed.storage().set_data_ptr_noswap(c10::DataPtr(nullptr, at::kCPU));
  CHECK(got(freed) == "null");

  alignas(4) char bytes[66];
  CHECK(got(at::from_blob(bytes + 2, {4, 4})) == "one misaligned by 2");
}

TEST_CASE("a tensor that reaches past the end of its storage is refused") {
  const at::Tensor all = numbered();
  const at::Tensor second = all[1];
  const at::Tensor transposed = second.transpose(1, 2);
  const at::Tensor expanded = all[0][0].expand({1000, 4, 4});
  all.storage().set_nbytes(96 * sizeof(float) - 1);
  CHECK(std::string(view_tensor<float, 4, 4>(all, "a", on_cpu{}).error.message()) ==
        "a: expected a storage with 384 bytes for its elements, got one with 383");
  CHECK(got(second) == "one with 191");
  CHECK(got(transposed) == "one with 191");
  all.storage().set_nbytes(16 * sizeof(float));
  CHECK(got(second) == "one with 0");
  CHECK(got(expanded) == "accepted");
}

TEST_CASE("only a writable view ends the sharing of a lazy clone") {
  const at::Tensor original = numbered();
  const at::Tensor clone = original._lazy_clone();
  CHECK(view_tensor<const float>(clone, "a", on_cpu{}).or_throw().data_handle() ==
        original.const_data_ptr<float>());
  view_tensor<float>(clone, "a", on_cpu{}).or_throw()(0) = 7;
  CHECK(clone.const_data_ptr<float>()[0] == 7);
  CHECK(original.const_data_ptr<float>()[0] == 0);
}

}  // namespace
