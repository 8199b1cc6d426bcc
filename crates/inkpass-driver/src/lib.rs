//! Compiles modules in worker processes, so that a crash, a hang or a full disk costs one module and is explained.
//!
//! ```no_run
//! use inkpass::{Registry, Source};
//! use inkpass_driver::{Driver, Job, PlainConsole, Recipe, Status};
//!
//! let mut driver = Driver::new(Recipe::new(Registry::new().pipeline("default<O2>")?));
//! driver.limits.timeout = Some(std::time::Duration::from_secs(60));
//! let mut job = Job::new(Source::file("in.bc"));
//! job.output = Some("out.bc".into());
//! job.report = Some("report.html".into());
//! let endings = driver.run(&[job], &mut PlainConsole)?;
//! assert_eq!(Status::worst(&endings), Status::Success);
//! # Ok::<(), inkpass::Error>(())
//! ```
//!
//! - A [`Recipe`] says what is done to each module, and a [`Job`] names one module's files.
//! - A [`Driver`] runs jobs within [`Limits`], and saves [`Reproducers`] of those that fail.
//! - [`Units`] spread one image over many workers, with a [`Cache`] and a [`Launcher`].
//! - A [`Console`] decides how messages look, and each job has an [`Ending`].
//!
//! The driver forks, and collects every child of the process. Use it before starting a thread or a child of your own.

mod batch;
mod capture;
mod child;
mod claims;
mod compile;
mod conclusion;
mod console;
mod death;
mod driver;
mod ending;
mod flow;
mod input;
mod job;
mod os;
mod output;
mod processor;
mod recipe;
mod reporter;
mod reproducer;
mod schedule;
mod second_core;
mod start_up;
mod task;
mod trail;
mod units;
mod worker;

pub use console::{Console, PlainConsole, Setting, standard_error};
pub use driver::{Driver, Limits, Reproducers};
pub use ending::{Ending, Status};
pub use job::{Job, is_standard_stream};
pub use output::{remove_report, write_file};
pub use recipe::{Product, Recipe};
pub use start_up::{Deadline, load_pass_plugin, set_llvm_options};
pub use units::{Cache, Launcher, Units};
