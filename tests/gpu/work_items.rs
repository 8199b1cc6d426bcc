//! `lower-work-items`: every builtin, in every dimension, on one work-item of a made-up grid.

use std::fmt::Write;

use crate::host::{AMDGPU, NVPTX, execute, lowered_for_host};

const LOCAL_ID: [u64; 3] = [3, 1, 2];
const LOCAL_SIZE: [u64; 3] = [1000, 5, 7];
const GROUP_ID: [u64; 3] = [4_000_000, 9, 11];
const GROUPS: [u64; 3] = [4_100_000, 13, 17];

fn hardware() -> String {
    let global = [0, 1, 2].map(|axis| (LOCAL_SIZE[axis] * GROUPS[axis]) as i32);
    let mut ir = format!(
        "@packet = constant {{ i16, i16, [4 x i16], [3 x i32] }} {{ i16 -1, i16 -2, [4 x i16] [i16 {}, i16 {}, i16 {}, i16 -1],
           [3 x i32] [i32 {}, i32 {}, i32 {}] }}
         define ptr @gpu.dispatch.ptr() {{ ret ptr @packet }}\n",
        LOCAL_SIZE[0], LOCAL_SIZE[1], LOCAL_SIZE[2], global[0], global[1], global[2]
    );
    let registers = [
        ("read.ptx.sreg.tid", LOCAL_ID),
        ("read.ptx.sreg.ntid", LOCAL_SIZE),
        ("read.ptx.sreg.ctaid", GROUP_ID),
        ("read.ptx.sreg.nctaid", GROUPS),
        ("workitem.id", LOCAL_ID),
        ("workgroup.id", GROUP_ID),
    ];
    for (name, values) in registers {
        for (axis, value) in ["x", "y", "z"].into_iter().zip(values) {
            writeln!(ir, "define i32 @gpu.{name}.{axis}() {{ ret i32 {value} }}").unwrap();
        }
    }
    ir
}

/// Each call to make, as a mangled name and its arguments, with the value that it must give.
fn cases() -> Vec<(String, String, u64)> {
    let global_id = [0, 1, 2].map(|axis| GROUP_ID[axis] * LOCAL_SIZE[axis] + LOCAL_ID[axis]);
    let global_size = [0, 1, 2].map(|axis| GROUPS[axis] * LOCAL_SIZE[axis]);
    let linear = |id: [u64; 3], size: [u64; 3]| (id[2] * size[1] + id[1]) * size[0] + id[0];
    let mangle = |name: &str, parameters: &str| format!("_Z{}{name}{parameters}", name.len());
    let mut cases = vec![
        (mangle("get_global_linear_id", "v"), String::new(), linear(global_id, global_size)),
        (mangle("get_local_linear_id", "v"), String::new(), linear(LOCAL_ID, LOCAL_SIZE)),
    ];
    for (opencl, spirv, values, outside) in [
        ("get_global_id", "GlobalInvocationId", global_id, 0),
        ("get_local_id", "LocalInvocationId", LOCAL_ID, 0),
        ("get_group_id", "WorkgroupId", GROUP_ID, 0),
        ("get_local_size", "WorkgroupSize", LOCAL_SIZE, 1),
        ("get_global_size", "GlobalSize", global_size, 1),
        ("get_num_groups", "NumWorkgroups", GROUPS, 1),
    ] {
        for dimension in 0..4 {
            let value = values.get(dimension).copied().unwrap_or(outside);
            for name in [mangle(opencl, "j"), mangle(&format!("__spirv_BuiltIn{spirv}"), "i")] {
                cases.push((name.clone(), format!("i32 {dimension}"), value));
                cases.push((name, format!("i32 %at_run_time{dimension}"), value));
            }
            let axis = ["x", "y", "z"].get(dimension);
            cases.extend(axis.map(|axis| (mangle(&format!("__spirv_{spirv}_{axis}"), "v"), String::new(), value)));
        }
    }
    cases
}

#[test]
fn every_builtin_gives_the_grids_value_on_both_targets() {
    let cases = cases();
    let mut declarations = std::collections::BTreeSet::new();
    let mut body: String =
        (0..4).map(|dimension| format!("%at_run_time{dimension} = add i32 {dimension}, 0\n")).collect();
    for (n, (name, argument, _)) in cases.iter().enumerate() {
        declarations.insert(format!("declare i64 @{name}({})\n", if argument.is_empty() { "" } else { "i32" }));
        let store = format!("%at{n} = getelementptr i64, ptr %out, i32 {n}\n store i64 %v{n}, ptr %at{n}");
        writeln!(body, "%v{n} = call i64 @{name}({argument})\n {store}").unwrap();
    }
    let ir = format!("{}define void @main(ptr %out) {{\n{body} ret void\n}}", String::from_iter(declarations));
    for triple in [NVPTX, AMDGPU] {
        let lowered = lowered_for_host(triple, "lower-work-items,globaloffset<no-clones>", &ir);
        for (found, (name, argument, expected)) in execute(&(lowered + &hardware()), "", cases.len()).iter().zip(&cases)
        {
            assert_eq!(found, expected, "{name}({argument}) on {triple}");
        }
    }
}
