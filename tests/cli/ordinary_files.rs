//! Files as editors, other systems and older compilers write them.

use std::ffi::OsStr;
use std::os::unix::ffi::OsStrExt;

use crate::support::*;

#[test]
fn line_ends_and_byte_order_marks_change_nothing() {
    let (folder, text) = (Folder::new(), KERNEL.replace("@fill", "@\"größe 核\""));
    let lower = |bytes: &[u8]| {
        folder.write("in.ll", bytes);
        folder.run("-globaloffset -S in.ll").text()
    };
    let expected = lower(text.as_bytes());
    assert!(expected.contains(r#"@"gr\C3\B6\C3\9Fe \E6\A0\B8_with_offset""#), "{expected}");
    let marked = format!("\u{feff}{text}");
    let variants: [Vec<u8>; 5] = [
        text.replace('\n', "\r\n").into(),
        text.trim_end().into(),
        marked.clone().into(),
        marked.encode_utf16().flat_map(u16::to_le_bytes).collect(),
        marked.encode_utf16().flat_map(u16::to_be_bytes).collect(),
    ];
    variants.iter().for_each(|bytes| assert_eq!(lower(bytes), expected));
}

#[test]
fn a_symbol_that_is_not_utf_8_keeps_its_bytes() {
    let folder = Folder::new();
    folder.write("in.ll", KERNEL.replace("@fill", r#"@"a\FF\22b""#));
    assert!(folder.run("-globaloffset -S in.ll").text().contains(r#"@"a\FF\22b_with_offset""#));
}

#[test]
fn paths_may_hold_any_bytes() {
    let folder = Folder::new();
    for stem in [&b"two words"[..], b"caf\xe9", b"a=b", b"-dash", b"new\nline"] {
        let name = |extension: &str| OsStr::from_bytes(&[stem, extension.as_bytes()].concat()).to_owned();
        folder.write(name(".ll"), KERNEL);
        Ran::of(folder.command("-o").arg(name(".bc")).arg("--").arg(name(".ll"))).quiet();
        Ran::of(folder.command("--out-dir").arg(name(".out")).arg("--").arg(name(".ll"))).quiet();
        assert_eq!(folder.read(folder.path(name(".out")).join(name(".bc"))), folder.read(name(".bc")));
    }
}

#[test]
fn an_empty_module_goes_through() {
    let folder = Folder::new();
    folder.write("empty.ll", "");
    folder.run("-O2 empty.ll -o empty.bc").quiet();
    assert_eq!(folder.run("-S empty.bc").text(), "; ModuleID = 'empty.bc'\nsource_filename = \"empty.ll\"\n");
    let ptx = folder.run("-passes=gpu-lower -mtriple=nvptx64 -mcpu=sm_80 -filetype=asm empty.ll").text();
    assert!(ptx.contains(".target sm_80"), "{ptx}");
}

#[test]
fn old_bitcode_and_typed_pointers_are_lowered() {
    let folder = Folder::new();
    let inputs: [&[u8]; 3] = [
        include_bytes!("inputs/llvm-14.bc"),
        include_bytes!("inputs/llvm-19.bc"),
        include_bytes!("inputs/typed-pointers.ll"),
    ];
    for bytes in inputs {
        folder.write("old", bytes);
        let ptx = folder.run("-passes=gpu-lower -mcpu=sm_80 -filetype=asm old").text();
        assert!(ptx.contains(".entry fill(") && ptx.contains(".entry fill_with_offset("), "{ptx}");
    }
}

#[test]
fn an_input_may_be_a_pipe() {
    let ran = Folder::new().shell("$TOOL -passes=break-ir -S <(cat trigger.ll)");
    // Only a replay can name the pass, and a pipe can be read once.
    ran.failed(1).said("pass `break-ir` left invalid IR");
}
