//! A tool with a pass and a command line of its own, and inkpass's workers, reports and reproducers.
//!
//! `cargo run --bin own-tool -- 'no-division,default<O2>' out a.ll b.bc`
//!
//! The arguments are a pipeline, a folder for the results or `-` for none, and the inputs.

use std::path::Path;
use std::time::Duration;

use inkpass::ir::Opcode;
use inkpass::{Error, ErrorKind, FunctionCx, Registry, Result, Source};
use inkpass_driver::{Console, Driver, Job, PlainConsole, Product, Recipe, Reproducers, Status};

/// Refuses integer division, as for a processor that has none.
fn no_division(f: &mut FunctionCx) -> Result<()> {
    for instruction in f.function().instructions() {
        if matches!(instruction.opcode(), Opcode::SDiv | Opcode::UDiv) {
            return Err(Error::new("this processor cannot divide").at(instruction));
        }
    }
    Ok(())
}

fn job(input: &str, folder: Option<&Path>) -> Job {
    let mut job = Job::new(Source::file(input));
    if let Some(folder) = folder {
        let stem = job.stem().display().to_string();
        job.output = Some(folder.join(format!("{stem}.ll")));
        job.report = Some(folder.join(format!("{stem}.html")));
    }
    job
}

/// A reproducer is this tool again, on the failing pass or else the whole pipeline, with no folder.
fn reproducers(folder: &Path, whole_pipeline: String) -> Reproducers {
    Reproducers::new(folder, move |pass| {
        Ok(vec![std::env::current_exe()?.into(), pass.unwrap_or(&whole_pipeline).into(), "-".into()])
    })
}

fn run(arguments: &[String]) -> Result<Status> {
    let [pipeline, folder, inputs @ ..] = arguments else {
        return Err(Error::of_kind(ErrorKind::Usage, "usage: own-tool PIPELINE FOLDER INPUT..."));
    };
    let folder = (folder != "-").then(|| Path::new(folder));

    let mut registry = Registry::new();
    registry.function_pass("no-division", "Refuse integer division", |_| Ok(no_division))?;
    let mut recipe = Recipe::new(registry.pipeline(pipeline)?);
    recipe.product = Product::Text;

    let mut driver = Driver::new(recipe);
    driver.limits.timeout = Some(Duration::from_secs(60));
    if let Some(folder) = folder {
        driver.folders.push(folder.to_owned());
        driver.reproducers = Some(reproducers(folder, pipeline.clone()));
    }
    let jobs: Vec<_> = inputs.iter().map(|input| job(input, folder)).collect();
    Ok(Status::worst(&driver.run(&jobs, &mut PlainConsole)?))
}

fn main() {
    match run(&std::env::args().skip(1).collect::<Vec<_>>()) {
        Ok(status) => status.exit(),
        Err(error) => {
            eprint!("{}", PlainConsole.render(error.diagnostic()));
            Status::Failure.exit()
        }
    }
}
