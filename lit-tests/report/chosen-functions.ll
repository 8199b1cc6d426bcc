; RUN: inkpass-opt -passes=dce %s -disable-output --report %t.html --report-function 'ns::one(float*)' --report-function '^_Z3two'
; RUN: %browse %t.html 'rows(".entry")' 'rows("#step")' 'choose("three")' 'rows("#history")' 'rows("#left-out li")' | FileCheck %s
; CHECK:      ns::one(float*)
; CHECK-NEXT: two()
; CHECK-NEXT: three
; CHECK-NEXT: #2 dce −1 {{.*}} - %unused = xor i32 1, 1
; CHECK-NEXT: It was not followed
; CHECK-NEXT: The histories of the functions that do not match

; RUN: inkpass-opt %s -disable-output --report %t.html --report-function four 2>&1 | FileCheck %s --check-prefix=NONE
; NONE: warning: no function matches `four`
; RUN: not inkpass-opt %s -disable-output --report %t.html --report-function 'two(' 2>&1 | FileCheck %s --check-prefix=WRONG
; WRONG: error: `two(` is no regular expression
; RUN: not inkpass-opt %s -disable-output --report-function two 2>&1 | FileCheck %s --check-prefix=ALONE
; ALONE: error: {{.*}}--report

; This pass says that it changes nothing.
; RUN: inkpass-opt -passes=instnamer %s -disable-output --report %t.html --report-function three
; RUN: %browse %t.html 'rows("#step-list .pass")' | FileCheck %s --check-prefix=SILENT
; SILENT: #2 instnamer

; As a switch, the flag would take the input for its page.
; RUN: cp %s %t.ll && not inkpass-opt -disable-output --report %t.ll < /dev/null 2>&1 | FileCheck %s --check-prefix=SLIP
; RUN: cmp %s %t.ll
; SLIP: error: {{.*}} is an input, and `--report` would replace it

define void @three() {
  %unused = xor i32 3, 3
  ret void
}

define void @_ZN2ns3oneEPf() {
  %unused = xor i32 1, 1
  ret void
}

define void @_Z3twov() {
  %unused = xor i32 2, 2
  ret void
}
