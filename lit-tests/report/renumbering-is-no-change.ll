; Deleting @first renumbers metadata and attribute groups, and deleting an instruction renumbers values.
; RUN: inkpass-opt -passes='globaldce,function(dce,reassociate,dce)' %s -disable-output --report %t.html
; RUN: %browse '%t.html#view=passes' 'rows("[role=option]")' 'choose("globaldce")' 'rows("#diffs summary")' \
; RUN:   'press("ArrowDown")' 'press("ArrowDown")' 'rows("#diffs summary, .added, .removed")' \
; RUN:   'press("End")' 'rows("#diffs summary, .added, .removed")' | FileCheck %s --match-full-lines

; CHECK:      #1 globaldce −2 {{.*}}
; CHECK-NEXT: #2 function −1 {{.*}}
; CHECK-NEXT: #3 dce −1 {{.*}}
; CHECK-NEXT: #4 reassociate {{[0-9].*}}
; CHECK-NEXT: first removed
; CHECK-NEXT: second −1 lines
; CHECK-NEXT: - %2 = xor i32 1, 2

; A change of operands alone is still a change.
; CHECK-NEXT: third +1 −1 lines
; CHECK-NEXT: - %4 = mul i32 %1, %3
; CHECK-NEXT: + %4 = mul i32 %3, %1
; CHECK-NOT:  {{.+}}

define internal i32 @first(ptr %p) nounwind {
  %v = load i32, ptr %p, !range !{i32 0, i32 4}
  ret i32 %v
}

define i32 @second(ptr %0) noinline {
  %2 = xor i32 1, 2
  br label %3
3:
  %4 = load i32, ptr %0, !range !{i32 0, i32 8}
  ret i32 %4
}

define i32 @third(ptr %0, i32 %1) {
  %3 = load i32, ptr %0
  %4 = mul i32 %1, %3
  ret i32 %4
}
