#include "decompositions/run.hpp"

#include <doctest/doctest.h>

#include <algorithm>
#include <cstring>
#include <memory>

#include "geometry/batch_trial.hpp"

namespace pivlet_test::decompositions {
namespace {

constexpr std::size_t guard_bytes = 32;
constexpr std::byte guard{0x5a};

/// One operand of a whole batch, in memory that both backends can reach.
class staged_operand {
 public:
  staged_operand(const element_type& type, const char* operand, const staged_call& staged)
      : type_(holds_reals(operand) ? type.real_type() : type),
        is_int_(operand[0] == '#'),
        rows_(staged.size.rows_of(operand)),
        columns_(staged.size.columns_of(operand)),
        by_columns_(staged.chosen.is_column_major),
        size_(offset_of(static_cast<std::size_t>(staged.count), 0, 0) + guard_bytes),
        memory_(size_) {
    std::fill_n(data(), size_, guard);
  }

  std::byte* data() const { return static_cast<std::byte*>(memory_.get()); }
  std::vector<std::byte> bytes() const { return {data(), data() + size_}; }
  bool has_guard() const {
    return std::count(data() + size_ - guard_bytes, data() + size_, guard) == guard_bytes;
  }

  void write(std::size_t item, const dense& values) const {
    REQUIRE((values.rows == rows_ && values.columns == columns_));
    for (int k = 0; k < rows_ * columns_; ++k)
      type_.store(values(k / columns_, k % columns_),
                  data() + offset_of(item, k / columns_, k % columns_));
  }

  dense read(std::size_t item) const {
    return numerics::tabulate(rows_, columns_, [&](int i, int j) {
      const std::byte* const place = data() + offset_of(item, i, j);
      return is_int_ ? number(*reinterpret_cast<const int*>(place)) : type_.load(place);
    });
  }

 private:
  std::size_t offset_of(std::size_t item, int i, int j) const {
    const auto inside = static_cast<std::size_t>(by_columns_ ? j * rows_ + i : i * columns_ + j);
    return (item * static_cast<std::size_t>(rows_ * columns_) + inside) *
           static_cast<std::size_t>(is_int_ ? 4 : type_.bytes());
  }

  const element_type& type_;
  bool is_int_;
  int rows_;
  int columns_;
  bool by_columns_;
  std::size_t size_;
  geometry::shared_bytes memory_;
};

/// Applies a few random reflectors, which keeps the singular values.
dense mixed(const element_type& type, dense a, generator random) {
  for (int round = 0; round < std::min(a.rows, 4); ++round) {
    const dense v = gaussian(type, a.rows, 1, random);
    a = a - number(2 / (adjoint(v) * v)(0, 0).real()) * (v * (adjoint(v) * a));
  }
  return a;
}

}  // namespace

std::vector<compiled_call>& compiled_calls() {
  static std::vector<compiled_call> all;
  return all;
}

std::vector<answer> run(const compiled_call& compiled, shape size, const std::vector<inputs>& items,
                        choices chosen) {
  const signature& described = signature_of(compiled.which);
  const geometry::shared_bytes statuses(items.size());
  staged_call staged{size,
                     chosen,
                     static_cast<std::int64_t>(items.size()),
                     {},
                     static_cast<status*>(statuses.get())};
  std::vector<std::unique_ptr<staged_operand>> operands;
  std::vector<std::vector<std::byte>> before;
  for (int i = 0; i < described.count(); ++i) {
    operands.push_back(
        std::make_unique<staged_operand>(*compiled.type, described.operands[i], staged));
    staged.operands[i] = operands.back()->data();
    if (i >= described.inputs) continue;
    for (std::size_t item = 0; item < items.size(); ++item)
      operands.back()->write(item, items[item][before.size()]);
    before.push_back(operands.back()->bytes());
  }
  compiled.run(staged).throw_if_failed();

  std::vector<answer> answers(items.size());
  for (std::size_t item = 0; item < items.size(); ++item)
    answers[item].verdict = staged.statuses[item];
  for (std::size_t i = 0; i < operands.size(); ++i) {
    CHECK((i < before.size() ? operands[i]->bytes() == before[i] : operands[i]->has_guard()));
    for (std::size_t item = 0; i >= before.size() && item < items.size(); ++item)
      answers[item].outputs.push_back(operands[i]->read(item));
  }
  return answers;
}

answer run_one(const compiled_call& compiled, shape size, const inputs& given, choices chosen) {
  return run(compiled, size, {given}, chosen).front();
}

answer run_precisely(call which, shape size, const inputs& given, choices chosen) {
  const auto& all = compiled_calls();
  const auto found = std::find_if(all.begin(), all.end(), [&](const compiled_call& each) {
    return each.which == which && each.type == &complex_double_type && !each.is_on_gpu &&
           each.fixed.m == 0;
  });
  REQUIRE(found != all.end());
  return run_one(*found, size, given, chosen);
}

void for_each_case(call which, const std::vector<shape>& sizes,
                   const std::function<void(const compiled_call&, shape)>& visit) {
  const auto& all = compiled_calls();
  const bool has_gpu =
      std::any_of(all.begin(), all.end(), [](const auto& each) { return each.is_on_gpu; });
  for (const compiled_call& compiled : all) {
    if (compiled.which != which || compiled.is_on_gpu != has_gpu) continue;
    for (shape size : compiled.fixed.m == 0 ? sizes : std::vector{compiled.fixed}) {
      if (signature_of(which).is_square() && size.m > size.n) continue;
      if (signature_of(which).is_square()) size.n = size.m;
      if (compiled.runs == scope::team && (size.p() > 9 || std::max(size.m, size.n) > 130))
        continue;
      // The simulator is slow.
      if (has_gpu && size.m * size.n * size.p() > (compiled.type->is_double() ? 40'000 : 300'000))
        continue;
      INFO(std::string(signature_of(which).name), ", ", std::string(compiled.type->name), ", ",
           size.m, "x", size.n, ", scope ", static_cast<int>(compiled.runs), ", static ",
           compiled.fixed.m != 0);
      visit(compiled, size);
    }
  }
}

const std::vector<shape>& usual_sizes() {
  static const std::vector<shape> sizes{
      {1, 1},   {2, 2, 2}, {3, 3},      {4, 4},   {5, 5},    {8, 8, 3}, {13, 13}, {16, 16, 18},
      {17, 17}, {32, 32},  {33, 33},    {64, 64}, {6, 1},    {1, 6},    {8, 9},   {16, 8, 2},
      {64, 32}, {65, 3},   {4, 129, 2}, {512, 6}, {512, 64}, {64, 512}};
  return sizes;
}

const std::vector<shape>& few_sizes() {
  static const std::vector<shape> sizes{{6, 6}, {11, 5, 2}, {3, 7, 2}};
  return sizes;
}

dense with_values(const element_type& type, shape size, const std::vector<long double>& values,
                  generator& random, bool is_hermitian) {
  dense a = numerics::tabulate(size.m, size.n, [&](int i, int j) {
    return i == j ? values[static_cast<std::size_t>(i)] : 0;
  });
  random.discard(5000);
  a = adjoint(mixed(type, a, random));
  if (!is_hermitian) random.discard(5000);
  a = adjoint(mixed(type, a, random));
  return type.rounded(is_hermitian ? number(0.5) * (a + adjoint(a)) : a);
}

inputs ordinary_inputs(call which, const element_type& type, shape size, generator& random) {
  const signature& described = signature_of(which);
  inputs made;
  for (int i = 0; i < described.inputs; ++i) {
    const char* const operand = described.operands[i];
    made.push_back(gaussian(holds_reals(operand) ? type.real_type() : type, size.rows_of(operand),
                            size.columns_of(operand), random));
  }
  std::vector<long double> values;
  values.reserve(static_cast<std::size_t>(size.p()));
  for (int i = 0; i < size.p(); ++i) values.push_back(2 - 1.0L * i / size.p());
  const dense a = with_values(type, size, values, random,
                              described.is_square() && which != call::determinant_vjp);
  const auto take_results_of = [&](call forward) {
    const std::vector<dense> results = run_precisely(forward, size, {a}).outputs;
    for (std::size_t i = 0; i < results.size(); ++i) made[i] = type.rounded(results[i]);
  };
  if (which == call::multiply_by_q || which == call::qr_vjp) {
    take_results_of(which == call::qr_vjp ? call::qr : call::qr_factor);
  } else if (which == call::singular_vectors_vjp) {
    take_results_of(call::svd);
  } else if (which == call::eigenvectors_vjp) {
    take_results_of(call::symmetric_eigen);
    std::swap(made[0], made[1]);
  } else {
    made[0] = a;
  }
  return made;
}

dense diagonal_of(const dense& values) {
  return numerics::tabulate(values.rows, values.rows,
                            [&](int i, int j) { return i == j ? values(i, 0) : 0; });
}

}  // namespace pivlet_test::decompositions
