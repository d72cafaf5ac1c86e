// Where the operands lie. Every run also checks the guards, the gaps and the inputs.
#include "support/checks.hpp"

namespace pivlet_test {
namespace {

setup laid_out(view_types views, layout a, layout b, layout output) {
  setup how;
  how.views = views;
  how.a = a;
  how.b = b;
  how.output = output;
  return how;
}

setup laid_out(view_types views, layout all) { return laid_out(views, all, all, all); }
setup strided(layout all) { return laid_out(view_types::strided, all); }

template <class T>
void check_shapes(const std::vector<shape>& sizes, const setup& layouts) {
  for (const shape size : sizes) {
    // More than a warp's worth where a thread takes a matrix; the larger ones are slow to simulate.
    const problem<T> batch = make_mixed_problem<T>(size, size.n <= 8 ? 67 : 35);
    for (const setup& how : both_modes(layouts)) {
      for (const backend<T>& where : backends_for<T>(size, how)) {
        if (where.by_value()) continue;
        INFO(describe(where.name, size, how));
        CHECK(first_fault(batch, run(where, batch, how), how) == "");
      }
    }
  }
}

std::vector<shape> few_shapes() { return shapes({1, 3, 4, 8, 13, 32}); }

TEST_CASE_TEMPLATE("column-major matrices of every size are understood", T, float, double) {
  check_shapes<T>(every_shape(), laid_out(view_types::column_major, layout::column_major));
}

TEST_CASE_TEMPLATE("a transposed view stands for the transposed matrices", T, float, double) {
  check_shapes<T>(assorted_shapes(), laid_out(view_types::transposed, layout::column_major,
                                              layout::row_major, layout::row_major));
}

TEST_CASE_TEMPLATE("strides may describe any layout, backwards too", T, float, double) {
  for (const layout all :
       {layout::row_major, layout::column_major, layout::padded, layout::padded_column_major,
        layout::spaced, layout::interleaved, layout::reversed_batch, layout::reversed}) {
    INFO("layout ", static_cast<int>(all));
    check_shapes<T>(all == layout::padded ? every_shape() : few_shapes(), strided(all));
  }
}

TEST_CASE_TEMPLATE("one strided operand may join packed ones", T, float, double) {
  for (layout setup::*operand : {&setup::a, &setup::b, &setup::output}) {
    for (const layout odd_one : {layout::interleaved, layout::spaced}) {
      setup how = strided(layout::row_major);
      how.*operand = odd_one;
      check_shapes<T>(shapes({4, 7, 16}), how);
    }
  }
}

TEST_CASE_TEMPLATE("the operands may be fields of one array of structs", T, float, double) {
  setup how = strided(layout::row_major);
  how.place = storage::array_of_structs;
  check_shapes<T>(few_shapes(), how);
}

TEST_CASE_TEMPLATE("one matrix or one right-hand side may serve a whole batch", T, float, double) {
  for (const shape size : few_shapes()) {
    const problem<T> varied = make_problem<T>(size, 35);
    problem<T> same_a = varied;
    problem<T> same_b = varied;
    for (sample<T>& s : same_a.samples) s = make_sample(size, varied.samples[0].a, s.b);
    for (sample<T>& s : same_b.samples) s = make_sample(size, s.a, varied.samples[0].b);
    for (setup how : both_modes(strided(layout::row_major))) {
      how.a = layout::broadcast;
      check_on_every_backend(same_a, how);
      std::swap(how.a, how.b);
      check_on_every_backend(same_b, how);
    }
  }
}

TEST_CASE_TEMPLATE("a pointer needs only its element's alignment", T, float, double) {
  // Each operand in turn is off a 16-byte boundary, by each possible amount; then all of them.
  const int offsets[][3] = {{1, 0, 0}, {0, 1, 0}, {0, 0, 1}, {2, 2, 2}, {3, 1, 2}};
  for (const shape size : shapes({2, 3, 4, 8, 16, 32})) {
    const problem<T> batch = make_problem<T>(size, size.n <= 8 ? 68 : 4);
    for (const setup& aligned : both_modes()) {
      for (const backend<T>& where : batch_backends<T>()) {
        INFO(describe(where.name, size, aligned));
        const outcomes<T> expected = run(where, batch, aligned);
        CHECK(first_fault(batch, expected, aligned) == "");
        for (const auto& offset : offsets) {
          INFO("offsets ", offset[0], " ", offset[1], " ", offset[2]);
          setup how = aligned;
          for (int k = 0; k < 3; ++k) how.margins[k] += offset[k];
          CHECK(first_difference(run(where, batch, how), expected) == "");
        }
      }
    }
  }
}

TEST_CASE_TEMPLATE("an output may be its input, doubtful matrices or not", T, float, double) {
  for (const setup& layouts : {setup{}, laid_out(view_types::column_major, layout::column_major),
                               strided(layout::padded)}) {
    for (const shape size : assorted_shapes()) {
      const problem<T> batch = make_mixed_problem<T>(size, size.n <= 8 ? 67 : 35);
      for (const setup& how : both_modes(layouts)) {
        setup in_place = how;
        in_place.place = storage::in_place;
        for (const backend<T>& where : batch_backends<T>()) {
          INFO(describe(where.name, size, how), ", layout ", static_cast<int>(how.a));
          CHECK(first_difference(run(where, batch, in_place), run(where, batch, how)) == "");
        }
      }
    }
  }
}

}  // namespace
}  // namespace pivlet_test
