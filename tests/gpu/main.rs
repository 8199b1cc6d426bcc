//! The GPU passes, through the library.

mod call_graphs;
mod common;
mod debug_info;
mod fpbuiltin;
mod images;
mod linking;
mod narrow_index;
mod narrow_index_programs;
mod narrow_index_property;
mod target_files;
mod validation;
mod work_items;
