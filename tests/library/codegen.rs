//! Loading with options, writing, back ends and recordings, as a tool of one's own uses them.

use std::time::Duration;

use inkpass::codegen::{self, FileType, Machine};
use inkpass::inkwell::context::Context;
use inkpass::{ErrorKind, LoadOptions, OptLevel, Registry, Source, record};

const NVPTX: &str = "nvptx64-nvidia-cuda";
const AMDGPU: &str = "amdgcn-amd-amdhsa";
const CALLER: &str = "define void @small() { ret void } define void @f() { call void @small() ret void }";
const INVALID: &str = "define i32 @f() { %self = add i32 %self, 1 ret i32 %self }";

fn unverified(triple: &str) -> LoadOptions {
    let mut options = LoadOptions::default();
    (options.triple, options.verify) = (triple.to_owned(), false);
    options
}

#[test]
fn what_is_written_loads_again() {
    let context = Context::create();
    let module = Source::bytes("m", CALLER).load(&context).unwrap();
    let (mut text, mut bitcode) = (Vec::new(), Vec::new());
    codegen::write_text(&module, &mut text).unwrap();
    codegen::write_bitcode(&module, &mut bitcode).unwrap();
    for (bytes, is_bitcode) in [(text, false), (bitcode, true)] {
        let source = Source::bytes("m", bytes);
        assert_eq!(source.is_bitcode().unwrap(), is_bitcode);
        assert_eq!(source.load(&context).unwrap().to_string(), module.to_string());
    }
    assert!(codegen::write_text(&module, &mut [0; 8][..]).is_err());
}

#[test]
fn a_back_end_gets_only_what_it_can_compile() {
    let context = Context::create();
    let emit = |text: &str, triple, machine: &Machine, file_type| {
        let (mut module, _) = Source::bytes("m", text).load_with(&context, &unverified(triple)).unwrap();
        machine.emit(&mut module, file_type).map(|code| code.bytes).map_err(|error| error.kind())
    };
    let amd = Machine::new(AMDGPU, "gfx90a", "", OptLevel::O1).unwrap();
    let nvidia = Machine::new(NVPTX, "sm_80", "", OptLevel::O0).unwrap();
    assert!(emit(CALLER, AMDGPU, &amd, FileType::Object).unwrap().starts_with(b"\x7fELF"));
    assert_eq!(emit(INVALID, AMDGPU, &amd, FileType::Object), Err(ErrorKind::InvalidIr));
    assert_eq!(emit(CALLER, NVPTX, &amd, FileType::Object), Err(ErrorKind::Target));
    assert_eq!(emit(CALLER, NVPTX, &nvidia, FileType::Object), Err(ErrorKind::Target));
}

#[test]
fn a_machine_needs_a_back_end_and_one_of_its_processors() {
    let refusal = |triple, cpu| Machine::new(triple, cpu, "", OptLevel::O2).err().unwrap().to_string();
    assert!(refusal("kalimba", "").contains("no back end for `kalimba`"));
    assert!(refusal(NVPTX, "sm80").contains("did you mean `sm_80`?"));
    assert!(refusal(NVPTX, "gfx90a").contains("`gfx90a` is a processor of amdgcn"));
}

#[test]
fn recordings_hold_the_run_and_a_trace_does_not_nest() {
    let context = Context::create();
    let mut module = Source::bytes("m", CALLER).load(&context).unwrap();
    let run = || {
        assert!(record::time_trace(Duration::ZERO, || ()).is_err());
        Registry::new().pipeline("inline").unwrap().run(&mut module).unwrap();
    };
    let with_remarks = || record::remarks(&context, &record::RemarkOptions::default(), run).unwrap().1;
    let (remarks, trace) = record::time_trace(Duration::ZERO, with_remarks).unwrap();
    assert!(String::from_utf8(remarks).unwrap().contains("Inlined"));
    assert!(String::from_utf8(trace).unwrap().contains("InlinerPass"));
}
