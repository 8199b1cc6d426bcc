; RUN: inkpass-opt -passes='function(dce,instsimplify,dce),globaldce,function(dce)' %s -disable-output --report %t.html
; RUN: %browse '%t.html#view=passes' 'click("th button", "runs")' 'rows("#pass-totals tr")' 'click("th button", "runs")' \
; RUN:   reload 'rows("#pass-totals tr")' 'type("#pass-filter", "SIMP")' 'rows("#pass-totals tr")' \
; RUN:   'click("#pass-totals td", "instsimplify")' 'rows("#changes h2")' | FileCheck %s

; CHECK:      pass time runs diffs growth
; CHECK-NEXT: {{^}}dce {{.*}} 6 1 −1
; CHECK-NEXT: instsimplify {{.*}} 2 1 −1
; CHECK-NEXT: globaldce {{.*}} 1 0

; CHECK-NEXT: pass time
; CHECK-NEXT: globaldce
; CHECK-NEXT: instsimplify
; CHECK-NEXT: dce

; CHECK-NEXT: pass time
; CHECK-NEXT: instsimplify
; CHECK-NEXT: Changes by #3 instsimplify

define i32 @first(i32 %x) {
  %unused = xor i32 %x, 2
  ret i32 %x
}

define i32 @second(i32 %x) {
  %same = add i32 %x, 0
  ret i32 %same
}
