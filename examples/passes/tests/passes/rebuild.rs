use crate::transform;

/// With the nearest that this LLVM has in the place of what it lacks.
fn every_instruction() -> String {
    let replacements =
        [(22, "ptrtoaddr", "ptrtoint"), (21, "fmaximum", "fmax"), (20, "samesign ", ""), (20, "fpext ninf", "fpext")];
    let lacking = replacements.into_iter().filter(|&(since, ..)| inkpass::versions::LLVM_MAJOR < since);
    lacking.fold(include_str!("every-instruction.ll").to_owned(), |ir, (_, new, old)| ir.replace(new, old))
}

#[test]
fn the_module_prints_as_before() {
    let result = transform("rebuild", &every_instruction());
    assert_eq!(result.diff(), "");
    assert!(result.outcome.changed());
    assert_eq!(Vec::from_iter(result.outcome.counters()), [("rebuild", "instructions rebuilt", 76)]);
}

#[test]
fn debug_records_and_the_order_of_predecessors_stay() {
    // `debugify` cannot take a scalable vector.
    let (ir, optimized) =
        (every_instruction().replace("vscale x ", ""), "debugify,function(simplifycfg,loop-simplify)");
    let [plain, rebuilt] = [optimized, &format!("{optimized},rebuild")].map(|it| transform(it, &ir).after);
    assert!(plain.contains("#dbg_value"));
    assert_eq!(plain, rebuilt);
}

#[test]
#[cfg_attr(feature = "before-22", ignore = "an earlier LLVM has no such load")]
fn an_atomic_load_of_a_vector_is_left_alone() {
    let ir =
        "define <2 x i32> @f(ptr %p) {\n %v = load atomic <2 x i32>, ptr %p acquire, align 8\n ret <2 x i32> %v\n}";
    let result = transform("rebuild", ir);
    assert_eq!(result.diff(), "");
    assert_eq!(Vec::from_iter(result.outcome.counters()), [("rebuild", "instructions rebuilt", 1)]);
}
