//! All that calls the operating system beyond `std`, all that is Linux's alone, and all of this crate's `unsafe`.

#![allow(unsafe_code)]

mod crash;
mod files;
mod limits;
mod process;
mod program;
mod recorder;
mod streams;

pub(crate) use nix::sys::signal::Signal;
pub(crate) use nix::unistd::Pid;

pub(crate) use self::crash::record_crashes;
pub(crate) use self::files::{Draft, FileId, Previous, contents, folder_of, replaceable_file, scratch_file};
pub(crate) use self::limits::{
    alarm_after, cancel_alarm, fail_after, limit_memory, most_open_files, reserve_heap, survive_large_files,
    with_processor_time,
};
pub(crate) use self::process::{
    CRASH_STATUS, any_ended, end_by_closed_pipe, exit, exit_after_llvm, fork, is_end_by_closed_pipe, load_pass_plugin,
    run_to_end, set_llvm_options, succeeds, wait_for, wait_for_any,
};
pub(crate) use self::program::{OWN_PROGRAM, build_id, jobserver};
pub(crate) use self::recorder::Recorder;
pub(crate) use self::streams::{Waiting, open_without_waiting, redirect_standard_error, redirect_standard_output};
