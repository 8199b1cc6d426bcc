//! What is not valid IR gets status 1, and a message with the file, the place and the cause.

use crate::support::*;

#[test]
fn what_cannot_be_read_is_named() {
    let folder = Folder::new();
    folder.write("truncated.bc", &include_bytes!("inputs/llvm-19.bc")[..400]);
    folder.write("truncated.ll", &KERNEL[..KERNEL.find("  ret").unwrap()]);
    folder.write("source.c", "int main() {}\n");
    snapshot!(folder.refusals(&[
        "missing.bc -o out",
        ". -o out",
        "truncated.bc -o out",
        "truncated.ll -o out",
        "source.c -o out"
    ]));
}

#[test]
fn other_formats_are_recognized() {
    let folder = Folder::new();
    folder.write("kernel.spv", b"\x03\x02\x23\x07\0\0\x01\0\0\0\0\0\x01\0\0\0\0\0\0\0");
    folder.write("kernel.fatbin", b"\x50\xed\x55\xba\x01\0\x10\0\0\0\0\0\0\0\0\0");
    folder.write("kernel.hipfb", b"__CLANG_OFFLOAD_BUNDLE__\0\0\0\0\0\0\0\0");
    folder.write("kernels.a", "!<arch>\n");
    folder.run("-mtriple=amdgcn-amd-amdhsa -mcpu=gfx90a -filetype=obj -o kernel.o").quiet();
    snapshot!(folder.refusals(&["kernel.spv", "kernel.fatbin", "kernel.hipfb", "kernels.a", "kernel.o"]));
}

#[test]
fn invalid_ir_and_broken_debug_information_are_errors() {
    let folder = Folder::new();
    folder.write("invalid.ll", INVALID);
    folder.write("shared.ll", TRIGGER.replace("@innocent(i32 %n)", "@innocent(i32 %n) !dbg !4"));
    folder.write("unversioned.ll", TRIGGER.replace("!llvm.module.flags = !{!2}", ""));
    folder.run("shared.ll -disable-verify -o shared.bc").quiet();
    snapshot!(folder.refusals(&["invalid.ll -o out", "shared.ll -o out", "shared.bc -o out", "unversioned.ll -o out"]));
    assert!(!folder.run("shared.bc -strip-debug -S").text().contains("!dbg"));
}

#[test]
fn bitcode_from_a_newer_llvm_names_both_versions() {
    // The producer is in six-bit characters. The second bit of its first digit turns 19 into 39.
    let mut bitcode = include_bytes!("inputs/llvm-19.bc").to_vec();
    let character = |at: usize| (0..6).map(|bit| (bitcode[(at + bit) / 8] >> ((at + bit) % 8) & 1) << bit).sum::<u8>();
    let llvm = b"LLVM".map(|letter| letter - b'A' + 26);
    let start = (0..256).find(|start| [0, 6, 12, 18].map(|offset| character(start + offset)) == llvm).unwrap();
    bitcode[(start + 25) / 8] ^= 1 << ((start + 25) % 8);
    let folder = Folder::new();
    folder.write("newer.bc", bitcode);
    let own = inkpass::versions::LLVM_MAJOR;
    let ran = folder.run("newer.bc -S");
    ran.failed(1)
        .said("LLVM39.")
        .said(&format!("wrote it, and this is LLVM {own}."))
        .said(&format!("{own} or earlier"));
}

#[test]
fn an_input_past_the_size_limit_is_not_read() {
    let folder = Folder::new();
    std::fs::File::create(folder.path("sparse.bc")).unwrap().set_len(inkpass::MAX_INPUT_BYTES + 1).unwrap();
    // Reading it would run into the memory limit first.
    folder.run("sparse.bc --memory-limit=1G -S").failed(1).said("larger than the limit of 2 GiB");
}

#[test]
fn text_that_overflows_the_readers_stack_is_contained() {
    let folder = Folder::new();
    folder.write("deep.ll", format!("@g = external global {}", "{".repeat(2_000_000)));
    folder.run("deep.ll -S").failed(70).said("crashed with SIGSEGV while reading `deep.ll`");
}

#[test]
fn input_that_the_verifier_never_finishes_is_given_up_on() {
    let folder = Folder::new();
    let cycle = "!7 = distinct !DILexicalBlock(scope: !7)";
    folder.write("cycle.ll", TRIGGER.replace("column: 5, scope: !4", "column: 5, scope: !7") + cycle);
    folder.run("cycle.ll -S").failed(1).said("ran out of processor time while reading `cycle.ll`");
}

#[test]
fn the_broken_function_is_found_among_many_with_debug_information() {
    let folder = Folder::new();
    let sound: String = (0..1000).map(|n| format!("define void @sound{n}() {{ ret void }}\n")).collect();
    let misplaced = "define void @f() !dbg !9 { ret void, !dbg !6 }\n\
        !9 = distinct !DISubprogram(name: \"f\", type: !5, spFlags: DISPFlagDefinition, unit: !0)";
    for broken in [INVALID, misplaced] {
        folder.write("many.ll", format!("{sound}{TRIGGER}{broken}"));
        folder.run("many.ll -S").failed(1).said("= function: f\n");
    }
}
