//! The command line, through `faulty-opt`: `inkpass-opt` with passes that go wrong.

#[macro_use]
mod support;

mod bad_input;
mod batches;
mod damaged_bitcode;
mod failures;
mod interruptions;
mod ordinary_files;
mod outputs;
mod reproducers;
mod targets;
mod terminal;
