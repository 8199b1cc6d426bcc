//! The pass manager, through its public API.

#[macro_use]
mod support;

mod analyses;
mod batches;
mod caching;
mod cloning;
mod codegen;
mod control_flow;
mod editing;
mod failures;
mod globals;
mod handles;
mod interop;
mod invalid_ir;
mod observers;
mod pipeline_text;
mod pipelines;
mod random_edits;
mod sources;
mod special_rules;
mod staleness;
mod test_kit;
mod views;
mod wild_edits;
