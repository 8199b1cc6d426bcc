; Every instruction, and every marker that one can have.
%args = type <{ i32, ptr }>

@type = external constant ptr
@labels = constant [2 x ptr] [ptr blockaddress(@jumps, %one), ptr blockaddress(@jumps, %two)]

declare i32 @__gxx_personality_v0(...)
declare i32 @__CxxFrameHandler3(...)
declare i32 @work(i32, ...)
declare void @takes(ptr inalloca(%args))
declare swiftcc void @fails(ptr swifterror)

define i128 @integers(i128 %x, <4 x i8> %v, i1 %c, ptr %p) {
  %sum = add nuw nsw i128 %x, 170141183460469231731687303715884105727
  %folds = mul i32 6, 7
  %exact = ashr exact i128 %sum, 3
  %or = or disjoint i128 %exact, %x
  %low = trunc nuw nsw i128 %or to i8
  %wide = zext nneg i8 %low to i64
  %same = bitcast i64 %wide to i64
  %address = ptrtoaddr ptr %p to i64
  %less = icmp samesign ult <4 x i8> %v, splat (i8 3)
  %picked = select <4 x i1> %less, <4 x i8> %v, <4 x i8> zeroinitializer
  %either = select i1 %c, i128 %x, i128 %sum, !prof !0
  %firm = freeze i128 %either
  ret i128 %firm
}

define float @floats(float %x, i32 %n) {
  %minus = fneg nnan float %x
  %sum = fadd reassoc nsz contract float %minus, 0x7FF8000000000000, !fpmath !1
  %from = uitofp nneg i32 %n to float
  %wide = fpext ninf float %from to x86_fp80
  %odd = fcmp fast uno float %sum, %from
  %pick = select afn i1 %odd, float %sum, float %x
  %fused = call arcp float @llvm.fma.f32(float %x, float %x, float %pick)
  ret float %fused
}

define void @memory(ptr %p, ptr addrspace(3) %q, <2 x ptr> %many, i64 %n) {
  %slot = alloca i32, i64 %n, align 64, addrspace(5)
  %passed = alloca inalloca %args
  %error = alloca swifterror ptr
  call void @takes(ptr inalloca(%args) %passed)
  call swiftcc void @fails(ptr swifterror %error)
  %field = getelementptr inbounds nuw %args, ptr %p, i64 0, i32 1
  %signed = getelementptr nusw i8, ptr %p, i64 %n
  %lanes = getelementptr %args, <2 x ptr> %many, <2 x i64> <i64 0, i64 1>, <2 x i32> splat (i32 1)
  %plain = load volatile i32, ptr null, align 4294967296, !range !2
  %ordered = load atomic i32, ptr addrspace(3) %q syncscope("agent") acquire, align 8
  store atomic volatile i32 %plain, ptr %p syncscope("singlethread") release, align 4
  %old = atomicrmw volatile uinc_wrap ptr %p, i32 9 monotonic, align 16
  %pair = atomicrmw fmaximum ptr %p, <2 x half> zeroinitializer seq_cst
  %swap = cmpxchg weak volatile ptr %p, ptr null, ptr %field syncscope("x") acq_rel monotonic, align 32
  fence syncscope("workgroup") release
  %next = va_arg ptr %p, double
  ret void
}

define { i8, [2 x i16] } @parts(<4 x i8> %v, <vscale x 2 x i8> %s, { i8, [2 x i16] } %a) {
  %lane = extractelement <4 x i8> %v, i64 1
  %put = insertelement <4 x i8> poison, i8 1, i8 0
  %mixed = shufflevector <4 x i8> %v, <4 x i8> %put, <3 x i32> <i32 7, i32 poison, i32 0>
  %all = shufflevector <vscale x 2 x i8> %s, <vscale x 2 x i8> poison, <vscale x 4 x i32> zeroinitializer
  %inner = extractvalue { i8, [2 x i16] } %a, 1, 1
  %whole = insertvalue { i8, [2 x i16] } %a, i16 %inner, 1, 0
  ret { i8, [2 x i16] } %whole
}

define i32 @jumps(i32 %x, ptr %to) {
entry:
  switch i32 %x, label %one [
    i32 1, label %two
    i32 2, label %one
    i32 -1, label %assembly
  ]
assembly:
  %out = callbr noundef i32 asm sideeffect inteldialect "", "=r,!i,!i"() to label %indirect [label %one, label %two]
indirect:
  indirectbr ptr %to, [label %one, label %two, label %one]
one:
  %a = phi i32 [ 0, %entry ], [ 1, %indirect ], [ 2, %assembly ], [ 0, %entry ], [ 1, %indirect ]
  %b = phi i32 [ 5, %entry ], [ 5, %entry ], [ 6, %assembly ], [ 7, %indirect ], [ 7, %indirect ]
  %more = icmp eq i32 %a, %b
  br i1 %more, label %two, label %two, !llvm.loop !3
two:
  %last = musttail call i32 @jumps(i32 %x, ptr nonnull %to)
  ret i32 %last
dead:
  %itself = add i32 %itself, 1
  unreachable
}

define i32 @itanium(ptr %p) personality ptr @__gxx_personality_v0 {
entry:
  call void @llvm.assume(i1 true) [ "align"(ptr %p, i64 8), "nonnull"(ptr %p) ]
  %got = invoke fastcc range(i32 0, 9) i32 (i32, ...) @work(i32 signext 1, ptr byval(i64) %p) cold [ "deopt"(i32 1) ]
      to label %done unwind label %pad
done:
  %result = phi i32 [ %got, %entry ]
  ret i32 %result
pad:
  %caught = landingpad { ptr, i32 } cleanup catch ptr @type filter [0 x ptr] zeroinitializer
  resume { ptr, i32 } %caught
}

define void @windows() personality ptr @__CxxFrameHandler3 {
entry:
  invoke void @windows() to label %done unwind label %cleanup
cleanup:
  %why = phi i32 [ 1, %entry ]
  %clean = cleanuppad within none []
  notail call void @windows() [ "funclet"(token %clean) ]
  cleanupret from %clean unwind label %dispatch
dispatch:
  %switch = catchswitch within none [label %first, label %second] unwind to caller
first:
  %typed = catchpad within %switch [ptr @type, i32 0, ptr null]
  invoke void @windows() [ "funclet"(token %typed) ] to label %leave unwind label %nested
leave:
  catchret from %typed to label %done
nested:
  %inner = cleanuppad within %typed [i32 1]
  cleanupret from %inner unwind to caller
second:
  %any = catchpad within %switch [ptr null, i32 64, ptr null]
  catchret from %any to label %done
done:
  ret void
}

!0 = !{!"branch_weights", i32 1, i32 9}
!1 = !{float 2.5}
!2 = !{i32 0, i32 7}
!3 = distinct !{!3, !{!"llvm.loop.mustprogress"}}
