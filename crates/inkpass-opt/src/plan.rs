//! From the flags to a driver, checked as far as it can be before any module is read.

use std::path::PathBuf;
use std::time::Duration;

use inkpass::codegen::{Summary, ThinLto};
use inkpass::inkwell::targets::TargetMachine;
use inkpass::{OptLevel, Pipeline, Registry, Result, Source, codegen};
use inkpass_driver::{Driver, Product, Recipe};
use inkpass_gpu::Targets;
use inkpass_report::Functions;

use crate::command_line::CommandLine;
use crate::flags::{FileType, Flags};
use crate::terminal::Terminal;
use crate::{device, reproducers, units};

/// LLVM's options that name a file for it to write.
const LLVM_OUTPUTS: [&str; 5] = [
    "info-output-file",
    "print-on-crash-path",
    "opt-bisect-print-ir-path",
    "lowertypetests-write-summary",
    "wholeprogramdevirt-write-summary",
];

pub(crate) fn driver(
    flags: &Flags,
    line: &CommandLine,
    registry: &Registry,
    targets: Targets,
    terminal: &mut Terminal,
) -> Result<Driver> {
    let mut recipe = recipe(flags, line, registry, targets)?;
    if units::are_possible(flags, line, terminal)? {
        recipe.pipeline = pipeline(flags, registry, &own_passes(flags))?;
        recipe.units =
            Some(units::of(flags, line, &recipe, pipeline(flags, registry, default_pipeline(flags).as_slice())?)?);
    }
    let mut driver = Driver::new(recipe);
    driver.limits.workers = flags.jobs;
    driver.limits.timeout = flags.timeout;
    driver.limits.memory = flags.memory_limit;
    driver.reproducers = reproducers::of(flags, line, &driver.recipe);
    driver.folders.extend(flags.out_dir.clone());
    driver.other_inputs.extend(flags.target_file.iter().chain(&line.lists).chain(&flags.load_pass_plugin).cloned());
    let llvm_outputs = LLVM_OUTPUTS.iter().filter_map(|name| line.value(name)).filter(|path| !path.is_empty());
    driver.other_outputs.extend(llvm_outputs.map(PathBuf::from));
    Ok(driver)
}

fn recipe(flags: &Flags, line: &CommandLine, registry: &Registry, targets: Targets) -> Result<Recipe> {
    let mut recipe =
        Recipe::new(pipeline(flags, registry, &[own_passes(flags), Vec::from_iter(default_pipeline(flags))].concat())?);
    recipe.targets = targets;
    recipe.libraries = flags.link.iter().map(Source::file).collect();
    recipe.product = product(flags);
    recipe.trace_granularity = Duration::from_micros(flags.time_trace_granularity.into());
    recipe.remarks.filter = flags.pass_remarks_filter.clone();
    recipe.remarks.format = flags.pass_remarks_format.clone();
    recipe.remarks.with_hotness = flags.pass_remarks_with_hotness;

    // Left to the reader, a bad layout would be blamed on each input.
    if !flags.data_layout.is_empty() {
        codegen::check_data_layout(&flags.data_layout, Some("-data-layout"))?;
    }
    let load = &mut recipe.load_options;
    load.triple = flags.mtriple.clone();
    load.data_layout = flags.data_layout.clone();
    load.strip_debug = flags.strip_debug;
    load.strip_named_metadata = flags.strip_named_metadata;
    load.verify = !flags.disable_verify;

    let run = &mut recipe.run_options;
    run.verify_output = !flags.disable_verify;
    run.verify_each = flags.verify_each;
    run.validate = flags.validate.map(Into::into).unwrap_or_default();
    run.call_stack_level = flags.call_stack_level;
    run.logging = flags.debug_pass_manager.map(Into::into).unwrap_or_default();
    run.debugify_each = flags.debugify_each;
    run.tuning = flags.tuning.tuning()?;
    // A report shows the remarks that LLVM's options pick, or else all of them.
    let picks_remarks = ["pass-remarks", "pass-remarks-missed", "pass-remarks-analysis"];
    run.remarks = flags.report.is_some() && picks_remarks.iter().all(|name| line.value(name).is_none());
    run.analysis_remarks = run.remarks;
    (run.cpu, run.features) = processor(flags);
    if !flags.report_function.is_empty() {
        recipe.report_functions = Some(Functions::matching(&flags.report_function)?);
    }
    recipe.device = device::options(flags, &recipe.run_options.features, level(flags))?;
    Ok(recipe)
}

fn own_passes(flags: &Flags) -> Vec<String> {
    flags.pass_flag.iter().chain(&flags.passes).filter(|part| !part.is_empty()).cloned().collect()
}

fn default_pipeline(flags: &Flags) -> Option<String> {
    flags.level.as_deref().or(flags.gpu.as_ref().and(Some("2"))).map(|level| format!("default<O{level}>"))
}

fn pipeline(flags: &Flags, registry: &Registry, parts: &[String]) -> Result<Pipeline> {
    let mut parts = parts.to_vec();
    if flags.enable_debugify {
        parts.insert(0, "debugify".to_owned());
        parts.push("check-debugify".to_owned());
    }
    let mut pipeline = registry.pipeline(&parts.join(","))?;
    for (point, text) in &flags.passes_ep {
        pipeline.extend(*point, text)?;
    }
    Ok(pipeline)
}

fn level(flags: &Flags) -> OptLevel {
    match flags.level.as_deref() {
        Some("0") => OptLevel::O0,
        Some("1") => OptLevel::O1,
        Some("3") => OptLevel::O3,
        Some("s") => OptLevel::Os,
        Some("z") => OptLevel::Oz,
        _ => OptLevel::O2,
    }
}

fn product(flags: &Flags) -> Product {
    let (level, mut summary, mut thin) = (level(flags), Summary::default(), ThinLto::default());
    (summary.index, summary.hash) = (flags.module_summary, flags.module_hash);
    (thin.splits, thin.is_unified) = (flags.thinlto_split_lto_unit, flags.tuning.unified_lto);
    match flags.filetype {
        _ if flags.print_pipeline_passes => Product::ExpandedPipeline,
        _ if device::makes_image(flags) => Product::Image,
        Some(FileType::Asm) => Product::Code(codegen::FileType::Assembly, level),
        Some(FileType::Obj) => Product::Code(codegen::FileType::Object, level),
        None if flags.thinlto_bc => Product::ThinLto(thin),
        None if flags.text && summary.index => Product::SummarizedText(summary),
        None if flags.text => Product::Text,
        None if summary != Summary::default() => Product::SummarizedBitcode(summary),
        None => Product::Bitcode,
    }
}

/// `-mcpu` and `-mattr` as LLVM takes them: `native` looked up, and each feature with its sign.
fn processor(flags: &Flags) -> (String, String) {
    let (cpu, own_features) = match flags.mcpu.as_deref().unwrap_or_default() {
        "native" => {
            (TargetMachine::get_host_cpu_name().to_string(), TargetMachine::get_host_cpu_features().to_string())
        }
        named => (named.to_owned(), String::new()),
    };
    let features = [&own_features].into_iter().chain(&flags.mattr).flat_map(|list| list.split(','));
    let signed = |name: &str| if name.starts_with(['+', '-']) { name.to_owned() } else { format!("+{name}") };
    (cpu, features.filter(|name| !name.is_empty()).map(signed).collect::<Vec<_>>().join(","))
}
