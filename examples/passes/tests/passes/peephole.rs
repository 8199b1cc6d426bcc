use crate::transform;

/// What is left of `body`, which computes `%r` of type `ty` from `%x`, `%y` and `%c`.
fn rewritten(ty: &str, body: &str) -> String {
    let ir = format!("define {ty} @f({ty} %x, {ty} %y, i1 %c) {{\n{}\nret {ty} %r\n}}", body.replace("; ", "\n"));
    let after = transform("peephole", &ir).after;
    let lines = after.lines().filter_map(|line| line.strip_prefix("  "));
    lines.collect::<Vec<_>>().join("; ").replace(&format!("; ret {ty} %r"), "")
}

#[test]
fn each_rewrite_is_made() {
    for (ty, before, after) in [
        ("i8", "%r = mul nuw nsw i8 4, %x", "%r = shl nuw nsw i8 %x, 2"),
        ("i8", "%r = mul nuw nsw i8 %x, -128", "%r = shl nuw i8 %x, 7"),
        ("<2 x i8>", "%r = udiv exact <2 x i8> %x, splat (i8 8)", "%r = lshr exact <2 x i8> %x, splat (i8 3)"),
        ("i128", "%r = urem i128 %x, 36893488147419103232", "%r = and i128 %x, 36893488147419103231"),
        ("i8", "%s = add i8 %y, %x; %r = sub i8 %s, %y", "ret i8 %x"),
        ("i8", "%s = add nsw i8 %x, 100; %r = add nsw i8 %s, 100", "%r = add i8 %x, -56"),
        ("i1", "%s = icmp slt i1 %x, %y; %r = xor i1 true, %s", "%r = icmp sge i1 %x, %y"),
        ("i8", "%s = icmp ult i8 %y, %x; %r = select i1 %s, i8 %x, i8 %y", "%r = call i8 @llvm.umax.i8(i8 %x, i8 %y)"),
        ("i1", "%r = select i1 %c, i1 %x, i1 false", "%1 = freeze i1 %x; %r = and i1 %c, %1"),
        ("i32", "%s = trunc i32 %x to i8; %r = zext i8 %s to i32", "%r = and i32 %x, 255"),
        ("float", "%s = fneg float %y; %r = fadd nnan float %s, %x", "%r = fsub nnan float %x, %y"),
    ] {
        // LLVM 19 prints each lane.
        assert_eq!(rewritten(ty, before).replace("<i8 3, i8 3>", "splat (i8 3)"), after);
    }
}

#[test]
fn what_only_looks_alike_stays() {
    for (ty, body) in [
        ("i8", "%r = sdiv i8 %x, 4"),
        ("<2 x i8>", "%r = mul <2 x i8> %x, <i8 4, i8 poison>"),
        ("<2 x i8>", "%r = udiv <2 x i8> %x, <i8 4, i8 8>"),
        ("i8", "%s = add i8 %x, 1; %t = add i8 %s, 2; %r = xor i8 %s, %t"),
        ("ptr", "%s = icmp ult ptr %x, %y; %r = select i1 %s, ptr %x, ptr %y"),
        ("<2 x i1>", "%r = select i1 %c, <2 x i1> %x, <2 x i1> zeroinitializer"),
    ] {
        assert_eq!(rewritten(ty, body), body);
    }
}
