//! A test kit for passes: from IR and a pipeline to text that is fit for a snapshot.
//!
//! ```
//! let registry = inkpass::Registry::new();
//! let ir = "define i32 @f(i32 %x) {\n  %y = add i32 %x, 0\n  ret i32 %y\n}";
//! let result = inkpass::testing::transform(&registry, "instcombine", ir)?;
//! assert!(result.diff().contains("+  ret i32 %x"));
//! # Ok::<(), inkpass::Error>(())
//! ```
//!
//! It takes what clang and rustc write as it is: text or bitcode, at any level, with or without `-g`.

mod kit;
mod losses;

pub use kit::{
    TestOptions, Transformed, transform, transform_and_validate, transform_file, transform_source, transform_with,
};
