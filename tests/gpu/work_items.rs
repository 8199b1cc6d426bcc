//! `lower-work-items`: every spelling of a builtin, in every dimension, is lowered to what OpenCL C's means.

use std::collections::BTreeSet;
use std::fmt::Write;

use inkpass::testing::transform;

use crate::common::{AMDGPU, NVPTX, compare, registry};

/// OpenCL C's name, and SPIR-V's.
const QUERIES: [(&str, &str); 6] = [
    ("get_global_id", "GlobalInvocationId"),
    ("get_local_id", "LocalInvocationId"),
    ("get_group_id", "WorkgroupId"),
    ("get_local_size", "WorkgroupSize"),
    ("get_global_size", "GlobalSize"),
    ("get_num_groups", "NumWorkgroups"),
];

/// A symbol, and its argument if it takes one.
type Call = (String, &'static str);

fn call(name: &str, parameters: &str, argument: &'static str) -> Call {
    (format!("@_Z{}{name}{parameters}", name.len()), argument)
}

/// A kernel that reports the number and the result of each of `calls`.
fn kernel(triple: &str, calls: &[Call]) -> String {
    let convention = if triple == AMDGPU { "amdgpu_kernel" } else { "ptx_kernel" };
    let (mut declarations, mut body) = (BTreeSet::new(), String::new());
    for (n, (symbol, argument)) in calls.iter().enumerate() {
        declarations.insert(format!("declare i64 {symbol}({})\n", if argument.is_empty() { "" } else { "i32" }));
        writeln!(body, "%v{n} = call i64 {symbol}({argument})\ncall void @report(i32 {n}, i64 %v{n})").unwrap();
    }
    format!(
        "target triple = \"{triple}\"
        {}declare void @report(i32, i64) nounwind willreturn memory(inaccessiblemem: readwrite)
        define {convention} void @k(i32 noundef range(i32 0, 4) %dimension) {{\n{body}ret void\n}}",
        String::from_iter(declarations)
    )
}

fn assert_lowered_to(meanings: &[Call], spellings: &[Call]) {
    for triple in [NVPTX, AMDGPU] {
        let spelling = kernel(triple, spellings);
        let lowered = transform(&registry(), "lower-work-items,globaloffset", &spelling).unwrap().after;
        assert!(!lowered.contains("call i64 @_Z"), "{lowered}");
        let validation = compare(&kernel(triple, meanings), &lowered).unwrap_or_else(|it| panic!("{it}\n{spelling}"));
        assert_eq!(validation.checked, 1, "{validation:?}\n{spelling}");
    }
}

#[test]
fn every_builtin_gives_the_grids_value_on_both_targets() {
    let linear = ["get_global_linear_id", "get_local_linear_id"].map(|name| call(name, "v", ""));
    assert_lowered_to(&linear, &linear);

    let dimensions = ["i32 0", "i32 1", "i32 2", "i32 3", "i32 %dimension"];
    for (name, spirv) in QUERIES {
        let opencl = dimensions.map(|it| call(name, "j", it));
        let indexed = dimensions.map(|it| call(&format!("__spirv_BuiltIn{spirv}"), "i", it));
        let named = ["x", "y", "z"].map(|axis| call(&format!("__spirv_{spirv}_{axis}"), "v", ""));
        assert_lowered_to(&[&opencl[..], &opencl, &opencl[..3]].concat(), &[&opencl[..], &indexed, &named].concat());
    }
}
