//! A cubin, through `ptxas`.

use std::path::Path;

use inkpass::{Diagnostic, OptLevel, Result};
use inkpass_gpu::Manifest;
use rustc_hash::FxHashMap;

use super::program;

pub(super) fn assemble(
    ptxas: &Path,
    ptx: &[u8],
    processor: &str,
    level: OptLevel,
    manifest: &mut Manifest,
    said: &mut Vec<Diagnostic>,
) -> Result<Vec<u8>> {
    let text = String::from_utf8_lossy(ptx);
    let describes_variables =
        text.lines().find(|line| line.starts_with(".target")).is_some_and(|it| it.ends_with("debug"));
    let mut arguments = vec!["-v", "-arch", processor];
    if describes_variables {
        // `ptxas` keeps variables only in code that it does not optimize.
        arguments.push("-g");
    } else {
        arguments.extend(text.contains("\t.loc\t").then_some("-lineinfo"));
        arguments.extend((level == OptLevel::O0).then_some("-O0"));
    }
    let (cubin, report) = program::run(ptxas, &arguments, &[("kernels.ptx".to_owned(), ptx)])?;
    said.extend(report.lines().filter(|line| line.contains("warning")).map(Diagnostic::warning));
    let figures = figures(&report);
    manifest.for_each_kernel_mut(|kernel| {
        let Some(figures) = figures.get(kernel.name.as_str()) else { return };
        let figure = |unit: &str| figures.iter().find(|(_, own)| own.starts_with(unit)).map(|&(number, _)| number);
        kernel.resources.registers = figure("registers");
        kernel.resources.spill_bytes = figure("bytes spill stores");
        kernel.resources.stack_bytes = figure("bytes cumulative stack size").or(figure("bytes stack frame"));
        kernel.static_shared_memory = figure("bytes smem").or(Some(0));
    });
    Ok(cubin)
}

/// For each function, the numbers that `ptxas -v` prints after its name, each with the words that follow it.
fn figures(report: &str) -> FxHashMap<&str, Vec<(u64, &str)>> {
    let (mut all, mut function) = (FxHashMap::<_, Vec<_>>::default(), "");
    for line in report.lines().map(|line| line.rsplit(": ").next().unwrap_or(line)) {
        if let Some(name) = line.strip_prefix("Function properties for ") {
            function = name.trim();
        }
        for phrase in line.split(',').map(|phrase| phrase.trim().trim_start_matches("Used ")) {
            let figure = phrase.split_once(' ').and_then(|(number, unit)| Some((number.parse().ok()?, unit)));
            all.entry(function).or_default().extend(figure);
        }
    }
    all
}
