// RUN: clang++ -std=c++20 -O2 -g -Xclang -disable-llvm-passes -emit-llvm -c %s -o %t.bc
// RUN: opt -passes='default<O0>' -S %t.bc -o %t.ll
// RUN: inkpass-opt -passes='default<O0>' -S %t.bc | cmp - %t.ll
// RUN: opt -passes='default<O2>' -S %t.bc -o %t.ll
// RUN: inkpass-opt -passes='default<O2>' -S %t.bc | cmp - %t.ll
// RUN: opt -passes='default<O3>' -S %t.bc -o %t.ll
// RUN: inkpass-opt -passes='default<O3>' -S %t.bc | cmp - %t.ll
// RUN: opt -passes='default<Oz>' -S %t.bc -o %t.ll
// RUN: inkpass-opt -passes='default<Oz>' -S %t.bc | cmp - %t.ll
// RUN: opt -passes='function(sroa,instcombine,simplifycfg)' -S %t.bc -o %t.ll
// RUN: inkpass-opt -passes='function(sroa,instcombine,simplifycfg)' -S %t.bc | cmp - %t.ll

// Virtual calls, exceptions, templates and loops that vectorize.
struct Shape {
  virtual ~Shape() {}
  virtual float area() const = 0;
};

struct Square : Shape {
  float side;
  explicit Square(float side) : side(side) {
    if (side < 0)
      throw side;
  }
  float area() const override { return side * side; }
};

template <class T, class F> T fold(const T *items, int count, F step) {
  T total{};
  for (int i = 0; i < count; ++i)
    total = step(total, items[i]);
  return total;
}

int squares(const int *items, int count) {
  return fold(items, count, [](int total, int item) { return total + item * item; });
}

float areas(const float *sides, int count) {
  try {
    return fold(sides, count, [](float total, float side) {
      const Shape &shape = Square(side);
      return total + shape.area();
    });
  } catch (float negative) {
    return negative;
  }
}
