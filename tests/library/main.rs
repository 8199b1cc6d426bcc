//! The pass manager, through its public API.

#[macro_use]
mod support;

mod analyses;
mod batches;
mod building;
mod caching;
mod cloning;
mod codegen;
mod control_flow;
mod debug_info;
mod editing;
mod failures;
mod global_properties;
mod globals;
mod handles;
mod interop;
mod invalid_ir;
mod llvm_analyses;
mod loop_passes;
mod observers;
mod patterns;
mod pipeline_text;
mod pipelines;
mod random_edits;
mod semantics;
mod sources;
mod special_rules;
mod staleness;
mod test_kit;
mod typed_views;
mod utilities;
mod validation;
mod views;
mod wild_edits;
