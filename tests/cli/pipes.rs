//! Pipes that do not block lose nothing, and one that stays silent is given up on.

use std::io::{PipeReader, PipeWriter, Read, Write, pipe};
use std::process::Stdio;

use nix::fcntl::{FcntlArg, OFlag, fcntl};

use crate::support::*;

/// A pipe of one page, with one end that does not block. It is so small that the tool keeps finding it full or empty.
fn small_pipe(tool_writes: bool) -> (PipeReader, PipeWriter) {
    let (reader, writer) = pipe().unwrap();
    fcntl(&writer, FcntlArg::F_SETPIPE_SZ(4096)).unwrap();
    let mode = FcntlArg::F_SETFL(OFlag::O_NONBLOCK);
    if tool_writes { fcntl(&writer, mode) } else { fcntl(&reader, mode) }.unwrap();
    (reader, writer)
}

/// Reads a byte at a time, which no writer is too slow for.
fn sip(mut reader: PipeReader) -> Vec<u8> {
    let (mut all, mut byte) = (Vec::new(), [0]);
    while reader.read(&mut byte).unwrap() == 1 {
        all.push(byte[0]);
    }
    all
}

#[test]
fn standard_output_arrives_whole() {
    let folder = Folder::new();
    folder.write("kernel.ll", many_kernels(500));
    for line in ["kernel.ll -S", "kernel.ll -disable-output --kernel-manifest -", "-print-passes"] {
        let (reader, writer) = small_pipe(true);
        let mut tool = folder.command(line).stdout(writer).spawn().unwrap();
        assert!(sip(reader) == folder.run(line).quiet(), "{line}");
        assert!(tool.wait().unwrap().success());
    }
}

#[test]
fn standard_error_arrives_whole() {
    let folder = Folder::new();
    let calls = "call void @trigger()\n".repeat(300);
    folder.write("calls.ll", format!("declare void @trigger() define void @f() {{ {calls} ret void }}"));
    let missing: String = (0..100).map(|n| format!(" missing{n}.ll")).collect();
    // From a worker, from a worker's log, and from the parent.
    for inputs in ["calls.ll", "calls.ll kernel.ll", &missing] {
        let line = format!("-passes=warn -disable-output --error-format=json {inputs}");
        let (reader, writer) = small_pipe(true);
        let mut tool = folder.command(&line).stderr(writer).spawn().unwrap();
        assert!(sip(reader) == folder.run(&line).stderr.as_bytes(), "{inputs}");
        tool.wait().unwrap();
    }
}

#[test]
fn standard_input_is_read_to_its_end() {
    let (folder, text) = (Folder::new(), many_kernels(500));
    let (reader, mut writer) = small_pipe(false);
    let tool = folder.command("-S").stdin(reader).stdout(Stdio::piped()).spawn().unwrap();
    for byte in text.bytes() {
        writer.write_all(&[byte]).unwrap();
    }
    drop(writer);
    folder.write("kernel.ll", text);
    assert!(tool.wait_with_output().unwrap().stdout == folder.shell("$TOOL -S < kernel.ll").quiet());
}

#[test]
fn the_timeout_covers_all_that_is_read() {
    let folder = Folder::new();
    folder.shell("mkfifo silent; echo --timeout=0.3 > limit").quiet();
    let ways = ["<> silent", "silent", "kernel.ll --link silent", "kernel.ll --target-file silent", "@silent"];
    for way in ways {
        for limit in ["--timeout 0.3", "@limit"] {
            let errors =
                folder.shell(&format!("$TOOL {limit} -disable-output {way} --error-format=json")).failed(1).json();
            assert!(errors.len() == 1 && errors[0]["kind"] == "timeout", "{way}: {errors:?}");
        }
    }
}

#[test]
fn a_silent_input_costs_a_batch_one_module() {
    let folder = Folder::new();
    let ran = folder.shell("mkfifo silent; $TOOL --timeout=1 --out-dir out silent kernel.ll");
    ran.failed(1).said("ran out of time while reading `silent`").said("1 of 2 modules failed");
    assert_eq!(folder.list("out"), ["kernel.bc"]);
}

#[test]
fn a_fifo_is_read_when_its_writer_comes() {
    let folder = Folder::new();
    let text = folder.shell("mkfifo fifo; $TOOL -S fifo & cat kernel.ll > fifo; wait $!").text();
    assert!(text.contains("@fill"), "{text}");
}
