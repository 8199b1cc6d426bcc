//! Reading and linking modules.

use inkpass::inkwell::context::Context;
use inkpass::*;

use crate::support::*;

const TEXT: &str = "; naïve\ndefine void @\"größe\"() {\n  ret void\n}";

fn load(bytes: impl Into<Vec<u8>>) -> Result<String> {
    Ok(Source::bytes("input", bytes).load(&Context::create())?.to_string())
}

fn bitcode() -> Vec<u8> {
    let context = Context::create();
    let module = Source::bytes("input", TEXT).load(&context).unwrap();
    let file = tempfile::NamedTempFile::new().unwrap();
    assert!(module.write_bitcode_to_path(file.path()));
    std::fs::read(file).unwrap()
}

#[test]
fn ordinary_files_read_alike() {
    let marked = format!("\u{feff}{}", TEXT.replace('\n', "\r\n"));
    let utf16 = |bytes: fn(u16) -> [u8; 2]| marked.encode_utf16().flat_map(bytes).collect::<Vec<_>>();
    let expected = load(TEXT).unwrap();
    assert!(expected.contains("@\"gr\\C3\\B6\\C3\\9Fe\""));
    for bytes in [marked.clone().into_bytes(), utf16(u16::to_le_bytes), utf16(u16::to_be_bytes), bitcode()] {
        assert_eq!(load(bytes).unwrap(), expected);
    }
    assert!(load(b"@\"\xe9\" = global i8 0 ; Latin-1".to_vec()).unwrap().contains("\\E9"));
    assert!(!load("").unwrap().contains("define"));
}

#[test]
fn a_file_is_read_whatever_its_name() {
    use std::os::unix::ffi::OsStrExt;
    let folder = tempfile::tempdir().unwrap();
    let path = folder.path().join(std::ffi::OsStr::from_bytes(b"a b\xff.bc"));
    std::fs::write(&path, "target triple = \"nvptx64-nvidia-cuda\"").unwrap();
    let context = Context::create();
    let module = Source::file(path).load(&context).unwrap();
    assert!(ir::Module::view(&module, |it| it.to_string()).contains("target datalayout = \"e-"));
    assert_eq!(Source::file(folder.path()).load(&context).unwrap_err().kind(), ErrorKind::Input);
}

#[test]
fn what_is_not_valid_ir_is_named() {
    let _own = inkpass_tests::snapshots_of_this_llvm();
    let padded = |start: &[u8]| [start, &[0; 64]].concat();
    let debug_info = run(&Registry::new(), "debugify", TEXT).0;
    let messages = refused![
        load("define void @f() {\r\n  ret é\r\n}"),
        load("define void @f() {"),
        load(b"\xff\xc0 \x1b[2J\x00 junk".to_vec()),
        load("target datalayout = \"nonsense\""),
        load(&bitcode()[..100]),
        load(padded(b"\x03\x02\x23\x07")),
        load(padded(b"\x7fELF\x02\x01\x01")),
        load(padded(b"!<arch>\n")),
        load(padded(b"__CLANG_OFFLOAD_BUNDLE__")),
        load("define i32 @f() {\n  %x = add i32 %x, 1\n  ret i32 %x\n}"),
        load("define void @f() {\n call void @f()\n ret void\n}\n!llvm.module.flags = !{!0}\n!0 = !{}"),
        load(debug_info.replace("Debug Info Version", "Other")),
        load(debug_info.replace("unit: !0, ", "")),
    ];
    snapshot!(messages.join("\n\n"));
}

#[test]
fn a_file_past_the_limit_is_refused_unread() {
    let file = tempfile::NamedTempFile::new().unwrap();
    file.as_file().set_len(MAX_INPUT_BYTES + 1).unwrap();
    let error = Source::file(file.path()).contents().unwrap_err();
    assert!(error.diagnostic().message.ends_with("larger than the limit of 2 GiB"), "{error}");
}

const PROGRAM: &str =
    "target triple = \"nvptx64\"\ndeclare void @b()\ndefine void @main() {\n call void @b()\n ret void }";

#[test]
fn linking_takes_what_is_needed_from_libraries_in_any_order() {
    let context = Context::create();
    let load =
        |text: &str| Source::bytes("module", format!("target triple = \"nvptx64\"\n{text}")).load(&context).unwrap();
    let mut module = load(PROGRAM);
    let first = load("define void @a() { ret void }\ndefine void @unused() { ret void }");
    let second = load("declare void @a()\ndefine void @b() {\n call void @a()\n ret void }");
    assert_eq!(link(&mut module, [first, second]).unwrap(), []);
    assert_eq!(ir::Module::view(&module, |it| names(it.definitions())), "main b a");
}

#[test]
fn libraries_that_do_not_fit_are_errors() {
    let (context, other) = (Context::create(), Context::create());
    let load = |name, text: &str, context| Source::bytes(name, text).load(context).unwrap();
    let mut module = load("program", PROGRAM, &context);
    let defines_b = |name| load(name, "define void @b() { ret void }", &context);
    let messages = refused![
        link(&mut module, [load("amd", "target triple = \"amdgcn-amd-amdhsa\"", &context)]),
        link(&mut module, [load("stranger", "", &other)]),
        link(&mut module, [defines_b("one"), defines_b("two")]),
    ];
    snapshot!(messages.join("\n"));
}

/// `text` as bitcode, however invalid it is.
fn assemble(text: &str) -> Vec<u8> {
    let file = tempfile::NamedTempFile::new().unwrap();
    std::fs::write(&file, text).unwrap();
    let flags = ["-disable-verify", "-disable-auto-upgrade-debug-info", "-o=-"];
    inkpass_tests::output_of(
        std::process::Command::new(inkpass_tests::llvm_tool("llvm-as")).args(flags).arg(file.path()),
    )
}

#[test]
fn bitcode_keeps_its_faults_for_the_verifier() {
    let debug_info = run(&Registry::new(), "debugify", TEXT).0;
    let invalid = debug_info.replace("ret void", "%x = add i8 %x, 1\n  ret void");
    for (text, complaint) in [
        (debug_info.replace("unit: !0, ", ""), "broken debug information"),
        (debug_info.replace("Version\", i32 3", "Version\", i32 2"), "no known version"),
        (invalid, "invalid IR"),
    ] {
        let error = load(assemble(&text)).unwrap_err();
        assert!(error.diagnostic().message.contains(complaint), "{error}");
    }
}

#[test]
fn bitcode_reads_as_llvm_reads_it() {
    let bitcode =
        assemble(&clang(crate::views::EXCEPTIONS, &["-g", "-O1", "--target=aarch64", "-mbranch-protection=bti"]));
    let context = Context::create();
    let buffer = inkwell::memory_buffer::MemoryBuffer::create_from_memory_range_copy(&bitcode, "input");
    let by_llvm = inkwell::module::Module::parse_bitcode_from_buffer(&buffer, &context).unwrap();
    assert_eq!(load(bitcode).unwrap(), by_llvm.to_string());
}

#[test]
fn loading_leaves_llvms_own_reader_as_it_was() {
    let outdated = run(&Registry::new(), "debugify", TEXT).0.replace("Version\", i32 3", "Version\", i32 2");
    load(bitcode()).unwrap();
    let buffer = inkwell::memory_buffer::MemoryBuffer::create_from_memory_range_copy(outdated.as_bytes(), "outdated");
    assert!(!Context::create().create_module_from_ir(buffer).unwrap().to_string().contains("!dbg"));
}
