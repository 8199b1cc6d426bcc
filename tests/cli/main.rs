//! The command line, through `faulty-opt`: `inkpass-opt` with passes that go wrong.

#[macro_use]
mod support;

mod bad_input;
mod batches;
mod collisions;
mod damaged_bitcode;
mod failures;
mod interruptions;
mod leftovers;
mod ordinary_files;
mod outputs;
mod pipes;
mod released_formats;
mod reproducers;
mod targets;
mod terminal;
// Most of these make images for NVIDIA.
#[cfg(not(feature = "before-22"))]
mod units;
mod validation;
