use crate::transform;

const EVERY_INSTRUCTION: &str = include_str!("every-instruction.ll");

#[test]
fn the_module_prints_as_before() {
    let result = transform("rebuild", EVERY_INSTRUCTION);
    assert_eq!(result.diff(), "");
    assert!(result.outcome.changed());
    assert_eq!(Vec::from_iter(result.outcome.counters()), [("rebuild", "instructions rebuilt", 76)]);
}

#[test]
fn debug_records_and_the_order_of_predecessors_stay() {
    // `debugify` cannot take a scalable vector.
    let (ir, optimized) = (EVERY_INSTRUCTION.replace("vscale x ", ""), "debugify,function(simplifycfg,loop-simplify)");
    let [plain, rebuilt] = [optimized, &format!("{optimized},rebuild")].map(|it| transform(it, &ir).after);
    assert!(plain.contains("#dbg_value"));
    assert_eq!(plain, rebuilt);
}

#[test]
fn an_atomic_load_of_a_vector_is_left_alone() {
    let ir =
        "define <2 x i32> @f(ptr %p) {\n %v = load atomic <2 x i32>, ptr %p acquire, align 8\n ret <2 x i32> %v\n}";
    let result = transform("rebuild", ir);
    assert_eq!(result.diff(), "");
    assert_eq!(Vec::from_iter(result.outcome.counters()), [("rebuild", "instructions rebuilt", 1)]);
}
