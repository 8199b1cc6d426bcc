//! Kernels run on a grid, and a lowering is held to its contract.

use inkpass::ir::Opcode;
use inkpass::testing::{transform, transform_and_validate};
use inkpass::{ErrorKind, ModuleCx};

use crate::common::{AMDGPU, NVPTX, compare, registry};

const BARRIER: &str = "call void @_Z7barrierj(i32 1)";

/// A kernel that leaves the `%result` of `body` in a place of each work-item's own, where `%value` was.
fn kernel(triple: &str, body: &str) -> String {
    let (convention, processor) = if triple == AMDGPU { ("amdgpu_kernel", "gfx90a") } else { ("ptx_kernel", "sm_80") };
    format!(
        "target triple = \"{triple}\"
        @__spirv_BuiltInGlobalInvocationId = external addrspace(1) constant <3 x i64>
        declare i64 @_Z13get_global_idj(i32)
        declare i64 @_Z20get_global_linear_idv()
        declare i64 @_Z19get_local_linear_idv()
        declare void @_Z7barrierj(i32) convergent
        declare void @_Z17sub_group_barrierj(i32) convergent
        define {convention} void @k(ptr addrspace(1) noalias %data, ptr addrspace(3) %tile, ptr addrspace(1) %total)
                \"target-cpu\"=\"{processor}\" {{
            %global = call i64 @_Z20get_global_linear_idv()
            %wide = call i64 @_Z19get_local_linear_idv()
            %id = trunc i64 %wide to i32
            %place = getelementptr i32, ptr addrspace(1) %data, i64 %global
            %value = load i32, ptr addrspace(1) %place
            %own = getelementptr i32, ptr addrspace(3) %tile, i32 %id
            %neighbour = xor i32 %id, 1
            %other = getelementptr i32, ptr addrspace(3) %tile, i32 %neighbour
            {body}
            store i32 %result, ptr addrspace(1) %place
            ret void
        }}\n"
    )
}

/// The same for NVPTX, with a required size of group. LLVM 21 and later read that as an attribute.
fn in_groups_of(x: u32, y: u32, body: &str) -> String {
    let sizes = format!("!{{ptr @k, !\"reqntidx\", i32 {x}, !\"reqntidy\", i32 {y}}}");
    format!("{}!nvvm.annotations = !{{!0}}\n!0 = {sizes}", kernel(NVPTX, body))
}

#[track_caller]
fn assert_same(triple: &str, before: &str, after: &str) {
    let validation = compare(&kernel(triple, before), &kernel(triple, after)).unwrap();
    assert_eq!(validation.checked, 1, "{validation:?}");
}

#[track_caller]
fn assert_differs(triple: &str, before: &str, after: &str) {
    let error = compare(&kernel(triple, before), &kernel(triple, after)).unwrap_err();
    assert_eq!(error.kind(), ErrorKind::Miscompile, "{error}");
}

/// Why two kernels whose groups have two work-items cannot be compared.
#[track_caller]
fn reason(before: &str, after: &str) -> String {
    let in_pairs = |body| in_groups_of(2, 1, body);
    let validation = compare(&in_pairs(before), &in_pairs(after)).unwrap();
    assert_eq!(validation.checked, 0);
    validation.unchecked[0].reason.clone()
}

fn exchange(between: &str, after: &str) -> String {
    format!("store i32 %value, ptr addrspace(3) %own\n{between}\n%result = load i32, ptr addrspace(3) %other\n{after}")
}

#[test]
fn each_step_of_gpu_lower_is_checked() {
    let body = "store i32 %value, ptr addrspace(3) %own
        call void @_Z7barrierj(i32 1)
        %swapped = load i32, ptr addrspace(3) %other
        %x = call i64 @_Z13get_global_idj(i32 %value)
        %ids = load <3 x i64>, ptr addrspace(1) @__spirv_BuiltInGlobalInvocationId
        %y = extractelement <3 x i64> %ids, i32 1
        %both = mul i64 %x, %y
        %narrow = trunc i64 %both to i32
        %result = add i32 %narrow, %swapped";
    for triple in [NVPTX, AMDGPU] {
        let done = transform_and_validate(&registry(), "gpu-lower", &kernel(triple, body)).unwrap();
        let validation = done.outcome.validation();
        // The last pass changes the twin too.
        assert_eq!((validation.checked, validation.unchecked.len()), (4, 0), "{validation:?}");
        assert_eq!(compare(&done.before, &done.after).unwrap().checked, 1);
    }
}

#[test]
fn every_query_is_lowered_to_what_it_means() {
    let sizes = ["global_id", "local_id", "group_id", "local_size", "global_size", "num_groups", "global_offset"];
    let words = ["sub_group_id", "sub_group_local_id", "sub_group_size", "max_sub_group_size", "num_sub_groups"];
    let masks = ["eq", "lt", "le", "gt", "ge"].map(|it| format!("sub_group_{it}_mask"));
    let mut queries = Vec::from_iter(sizes.map(|it| (it, "i64", "j", "trunc i64 %answer to i32")));
    queries.extend(words.map(|it| (it, "i32", "v", "add i32 %answer, 0")));
    queries.extend(
        masks.iter().map(|it| (&**it, "<4 x i32>", "v", "call i32 @llvm.vector.reduce.add(<4 x i32> %answer)")),
    );
    for ((name, ty, mangled, result), triple) in queries.into_iter().flat_map(|it| [(it, NVPTX), (it, AMDGPU)]) {
        let symbol = format!("@_Z{}get_{name}{mangled}", name.len() + 4);
        let (parameter, argument) = if mangled == "j" { ("i32", "i32 %value") } else { ("", "") };
        let mut text = kernel(triple, &format!("%answer = call {ty} {symbol}({argument})\n%result = {result}"));
        if name != "global_id" {
            text += &format!("declare {ty} {symbol}({parameter})");
        }
        let lowered = transform(&registry(), "gpu-lower", &text).unwrap();
        assert_eq!(compare(&text, &lowered.after).unwrap().checked, 1, "{name} on {triple}");
    }
}

#[test]
fn a_pass_that_breaks_a_twin_is_named() {
    let mut registry = registry();
    let zero_the_offset = |m: &mut ModuleCx| {
        let twin = m.module().function("k_with_offset").unwrap();
        for load in twin.instructions().filter(|it| it.opcode() == Opcode::Load) {
            if load.operand(0).unwrap().ty().address_space() == Some(0) {
                m.edit().replace(load, load.ty().zero()?)?;
            }
        }
        Ok(())
    };
    registry.module_pass("forget", "", move |_| Ok(zero_the_offset)).unwrap();
    let text = kernel(NVPTX, "%x = call i64 @_Z13get_global_idj(i32 0)\n%result = trunc i64 %x to i32");
    let error = transform_and_validate(&registry, "gpu-lower,forget", &text).unwrap_err();
    assert!(error.to_string().contains("pass `forget` changed what `k_with_offset` does"), "{error}");
}

#[test]
fn an_offset_that_is_lost_in_a_helper_shows_in_its_kernel() {
    let with_helper = |body: &str| {
        kernel(NVPTX, "%x = call i64 @helper()\n%result = trunc i64 %x to i32")
            + &format!("declare i64 @_Z17get_global_offsetj(i32)\ndefine i64 @helper() {{\n{body}\n}}")
    };
    let before = with_helper("%x = call i64 @_Z17get_global_offsetj(i32 0)\nret i64 %x");
    let error = compare(&before, &with_helper("ret i64 0")).unwrap_err();
    assert!(error.to_string().contains("`k` does not do what it did"), "{error}");
}

#[test]
fn a_barrier_may_not_be_removed_or_moved() {
    for triple in [NVPTX, AMDGPU] {
        for barrier in [BARRIER, "call void @_Z17sub_group_barrierj(i32 1)"] {
            assert_differs(triple, &exchange(barrier, ""), &exchange("", ""));
            assert_differs(triple, &exchange(barrier, ""), &exchange("", barrier));
            assert_same(triple, &exchange(barrier, barrier), &exchange(barrier, ""));
        }
    }
}

#[test]
fn a_barrier_that_only_some_reach_is_wrong_in_the_second_version_and_no_answer_in_the_first() {
    let divergent = format!(
        "%is.first = icmp eq i32 %id, 0\nbr i1 %is.first, label %wait, label %on\nwait:\n{BARRIER}\nbr label %on\non:
        %result = add i32 %value, 1"
    );
    let uniform = format!("{BARRIER}\n%result = add i32 %value, 1");
    assert_differs(NVPTX, &uniform, &divergent);
    assert_same(NVPTX, &divergent, &uniform);
    assert!(reason(&format!("{BARRIER}\n{divergent}"), &uniform).contains("the same barrier"));
}

#[test]
fn a_race_in_the_first_version_gives_no_answer() {
    let racy = format!("{BARRIER}\n{}", exchange("", ""));
    assert!(reason(&racy, "%result = add i32 %value, 1").contains("a data race"));
}

#[test]
fn atomics_are_compared_in_one_order() {
    let ticket = |step| format!("%result = atomicrmw add ptr addrspace(1) %total, i32 {step} monotonic");
    assert_differs(NVPTX, &ticket(1), &ticket(2));
    assert_same(NVPTX, &ticket(1), &format!("{BARRIER}\n{}", ticket(1)));
    // Without the barrier the work-items may still take turns, though here they do not.
    let twice = |between| format!("{}\n{between}\n{}", ticket(1).replace("%result", "%first"), ticket(1));
    assert!(reason(&twice(BARRIER), &twice("")).contains("in another order"));
}

#[test]
fn shuffles_and_votes_are_run() {
    let shuffle = |mode, operand| {
        format!("%result = call i32 @llvm.nvvm.shfl.sync.{mode}.i32(i32 -1, i32 %value, i32 {operand}, i32 31)")
    };
    assert_same(NVPTX, &shuffle("bfly", "1"), &shuffle("idx", "%neighbour"));
    assert_same(NVPTX, &shuffle("bfly", "1"), &exchange(BARRIER, ""));
    assert_differs(NVPTX, &shuffle("bfly", "1"), &shuffle("down", "1"));
    assert_differs(NVPTX, &shuffle("down", "16"), &shuffle("down", "8"));
    let permute =
        |lane| format!("%to = shl i32 {lane}, 2\n%result = call i32 @llvm.amdgcn.ds.bpermute(i32 %to, i32 %value)");
    assert_same(AMDGPU, &permute("%neighbour"), &exchange(BARRIER, ""));
    assert_same(AMDGPU, &permute("0"), "%result = call i32 @llvm.amdgcn.readfirstlane(i32 %value)");
    assert_differs(AMDGPU, &permute("0"), "%result = call i32 @llvm.amdgcn.readlane(i32 %value, i32 1)");

    let odd = "%odd = trunc i32 %value to i1";
    let vote =
        |kind| format!("{odd}\n%b = call i1 @llvm.nvvm.vote.{kind}.sync(i32 -1, i1 %odd)\n%result = zext i1 %b to i32");
    let some = |ballot| format!("{odd}\n%all = {ballot}\n%b = icmp ne i32 %all, 0\n%result = zext i1 %b to i32");
    assert_same(NVPTX, &vote("any"), &some("call i32 @llvm.nvvm.vote.ballot.sync(i32 -1, i1 %odd)"));
    assert_differs(NVPTX, &vote("any"), &vote("all"));
    assert_differs(AMDGPU, &some("call i32 @llvm.amdgcn.ballot(i1 %odd)"), &some("zext i1 %odd to i32"));
}

#[test]
fn a_launch_keeps_to_the_bounds_of_its_kernel() {
    let (asked, folded) = ("%result = call i32 @llvm.nvvm.read.ptx.sreg.ntid.y()", "%result = add i32 3, 0");
    let bounded = |body| in_groups_of(2, 3, body);
    assert_eq!(compare(&bounded(asked), &bounded(folded)).unwrap().checked, 1);
    assert_differs(NVPTX, asked, folded);
}

#[test]
fn a_pointer_in_a_structure_may_be_read_as_an_integer() {
    let storing = |value: u32| {
        format!(
            "target triple = \"{NVPTX}\"
            define ptx_kernel void @k(ptr byval({{ i64 }}) align 8 %image) {{
                %address = load i64, ptr %image
                %pixels = inttoptr i64 %address to ptr
                store i32 {value}, ptr %pixels
                ret void
            }}"
        )
    };
    assert_eq!(compare(&storing(1), &storing(2)).unwrap_err().kind(), ErrorKind::Miscompile);
}
