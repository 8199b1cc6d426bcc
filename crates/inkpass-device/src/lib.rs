//! From the IR that a SYCL or OpenCL compiler gives to an image that an NVIDIA or AMD GPU loads.
//!
//! ```
//! use inkpass_device::Options;
//!
//! let context = inkpass::inkwell::context::Context::create();
//! let text = r#"
//!     target triple = "amdgcn-amd-amdhsa"
//!     declare i64 @_Z13get_global_idj(i32)
//!     define spir_kernel void @count(ptr addrspace(1) %out) {
//!       %id = call i64 @_Z13get_global_idj(i32 0)
//!       store i64 %id, ptr addrspace(1) %out
//!       ret void
//!     }"#;
//! let mut module = inkpass::Source::bytes("count.ll", text).load(&context)?;
//! let image = inkpass_device::compile(&mut module, &Options::new("gfx90a".parse()?))?;
//! assert!(String::from_utf8_lossy(&image.bytes).contains("count_with_offset.kd"));
//! assert_eq!(image.manifest.kernels[0].name, "count");
//! # Ok::<(), inkpass::Error>(())
//! ```
//!
//! [`compile`] does it all. A [`Build`] takes the same steps one at a time, with libraries, passes and observers of
//! your own. [`register`] makes the passes that those steps are made of available to any pipeline.

mod address_spaces;
mod build;
mod builtins;
mod gpu;
mod image;
mod libraries;
mod limits;
mod machine;
mod options;
mod passes;
mod supply;
mod units;

pub use build::{Build, compile};
pub use gpu::{Gpu, Vendor};
pub use image::{Image, Inspection, finisher, join};
pub use libraries::vendor_files;
pub use options::{Format, Options};
pub use passes::register;
pub use units::{Split, Unit, prepare_for_units};
