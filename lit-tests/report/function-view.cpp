// RUN: clang -g -O2 -Xclang -disable-llvm-passes --target=x86_64-linux-gnu -emit-llvm -c %s -o %t.bc
// RUN: inkpass-opt -O2 %t.bc -disable-output --report %t.html
// RUN: %browse %t.html 'type("#function-filter", "SHAPES total")' 'rows(".entry")' 'choose("total")' 'rows(".heading")' \
// RUN:   'rows("#step-list .pass")' 'choose("inline")' 'rows("#step")' 'press("ArrowDown", "#step-list")' 'address()' \
// RUN:   'rows("#step .caption")' reload 'rows("#step .caption")' 'rows(".at-line")' 'rows("#ir .column")' \
// RUN:   'click("#mangled")' 'rows(".entry")' | FileCheck %s

// CHECK:      {{^}}shapes::total(float const*, int) {{[0-9]+$}}
// CHECK-NEXT: shapes::total(float const*, int) symbol _ZN6shapes5totalEPKfi
// CHECK:      #{{[0-9]+}} sroa −
// CHECK-NOT:  verify
// CHECK:      #[[#INLINE:]] inline
// CHECK:      {{^}}#[[#INLINE]] inline +{{.*}} - {{.*}}call {{.*}} @"shapes::square(float)"{{.*}} + {{.*}}fmul
// CHECK-NEXT: #view=functions&function=_ZN6shapes5totalEPKfi&find=SHAPES+total&pass=[[#NEXT:]]
// CHECK-NEXT: {{^}}#[[#NEXT]] [[STEP:.*]]
// CHECK-NEXT: {{^}}#[[#NEXT]] [[STEP]]

// The reason is a remark of analysis.
// CHECK:      function-view.cpp:[[#@LINE + 11]] sum += square(sides[i]); {{.*}}analysis #{{[0-9]+}} loop-vectorize loop not vectorized: cannot prove it is safe to reorder
// CHECK-SAME: passed #[[#INLINE]] inline 'shapes::square(float)' inlined into 'shapes::total(float const*, int)'
// CHECK:      In the input {{.*}} alloca
// CHECK-NEXT: In the result {{.*}} phi float
// CHECK-NEXT: {{^}}_ZN6shapes5totalEPKfi
namespace shapes {
static float square(float side) { return side * side; }

float total(const float *sides, int count) {
  float sum = 0;
  for (int i = 0; i < count; i++)
    sum += square(sides[i]);
  return sum;
}
} // namespace shapes
