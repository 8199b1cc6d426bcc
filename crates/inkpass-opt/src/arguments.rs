//! Reads a command line in opt's style: one dash or two, `@file`s, and LLVM's options among ours.

use std::ffi::{OsStr, OsString};
use std::io::Read;
use std::os::unix::ffi::{OsStrExt, OsStringExt};
use std::path::Path;

use clap::{CommandFactory, FromArgMatches};
use encoding_rs_io::DecodeReaderBytesBuilder;
use inkpass::internal::llvm::options;
use inkpass::internal::nearest;
use inkpass::{Error, Registry, Result};

use crate::flags::Flags;
use crate::usage;

/// intel/llvm's tests name these passes as flags.
const PASS_FLAGS: [&str; 2] = ["globaloffset", "localaccessortosharedmemory"];
const IGNORED: [&str; 1] = ["bugpoint-enable-legacy-pm"];
/// Flags of opt and llc that would otherwise be unknown, or taken by LLVM and never read.
const UNSUPPORTED: [(&str, &str); 3] = [
    ("march", "name the target with `-mtriple`"),
    ("load-pass-plugin", "LLVM is linked in statically; use opt with inkpass's plugin beside yours"),
    ("load", "LLVM is linked in statically; use opt with inkpass's plugin beside yours"),
];

/// One option, as `--name` or `--name=value`.
pub(crate) struct Given {
    pub(crate) name: String,
    pub(crate) text: OsString,
}

pub(crate) struct Arguments {
    pub(crate) flags: Flags,
    /// Ours and LLVM's, in order, for writing a command that does the same.
    pub(crate) options: Vec<Given>,
}

pub(crate) enum Request {
    Run(Box<Arguments>),
    /// `--help` or `--version`.
    Print(String),
}

impl Arguments {
    /// Parses the command line, and sets LLVM's options from it.
    pub(crate) fn parse(mut words: impl Iterator<Item = OsString>) -> Result<Request> {
        let program = words.next().unwrap_or_default();
        let name = Path::new(&program).file_name().unwrap_or_default().to_string_lossy().into_owned();
        let version = format!("{} (LLVM {})", env!("CARGO_PKG_VERSION"), inkpass::llvm_version());
        let mut command = Flags::command().version(version).display_name(&name);
        command.build();
        let sorted = sort(&command, expand_lists(words)?)?;
        let ours = sorted.options.iter().filter(|(_, is_ours)| *is_ours).map(|(given, _)| given.text.clone());
        let line = [program].into_iter().chain(ours).chain(["--".into()]).chain(sorted.inputs);
        let flags = match command
            .try_get_matches_from(line)
            .and_then(|mut matches| Flags::from_arg_matches_mut(&mut matches))
        {
            Ok(flags) => flags,
            Err(shown) if !shown.use_stderr() => return Ok(Request::Print(shown.to_string())),
            Err(mistake) => {
                let text = mistake.to_string();
                let cause = text.trim_start_matches("error: ").split("\n\n").next().unwrap_or_default();
                return Err(
                    usage(cause.split_whitespace().collect::<Vec<_>>().join(" ")).help("`--help` lists the flags")
                );
            }
        };
        let for_llvm: Vec<_> =
            sorted.options.iter().filter(|(_, is_ours)| !is_ours).map(|(given, _)| given.text.as_bytes()).collect();
        if !for_llvm.is_empty() {
            let values = || for_llvm.iter().map(|text| String::from_utf8_lossy(text)).collect::<Vec<_>>().join(" ");
            options::set(&name, &for_llvm)
                .map_err(|cause| usage(format!("LLVM refuses `{}`. {}", values(), cause.trim()).trim_end()))?;
        }
        Ok(Request::Run(Box::new(Self {
            flags,
            options: sorted.options.into_iter().map(|(given, _)| given).collect(),
        })))
    }
}

#[derive(Default)]
struct Sorted {
    /// Each with whether it is ours.
    options: Vec<(Given, bool)>,
    inputs: Vec<OsString>,
}

fn sort(command: &clap::Command, words: Vec<OsString>) -> Result<Sorted> {
    let mut sorted = Sorted::default();
    let mut words = words.into_iter();
    while let Some(word) = words.next() {
        if word == "--" {
            sorted.inputs.extend(words.by_ref());
            break;
        }
        let Some(option) = word.as_bytes().strip_prefix(b"-").filter(|rest| !rest.is_empty()) else {
            sorted.inputs.push(word);
            continue;
        };
        let mut parts = option.strip_prefix(b"-").unwrap_or(option).splitn(2, |&byte| byte == b'=');
        let mut name = String::from_utf8_lossy(parts.next().unwrap_or_default()).into_owned();
        let mut value = parts.next().map(|bytes| OsStr::from_bytes(bytes).to_owned());
        if IGNORED.contains(&name.as_str()) {
            continue;
        }
        if let Some((_, instead)) = UNSUPPORTED.iter().find(|(flag, _)| *flag == name) {
            return Err(usage(format!("`-{name}` is not supported")).help(*instead));
        }
        if PASS_FLAGS.contains(&name.as_str()) {
            value = Some(std::mem::replace(&mut name, "pass-flag".to_owned()).into());
        } else if let Some(point) = name.strip_prefix("passes-ep-") {
            value = value.or_else(|| words.next()).map(|pipeline| [point.as_ref(), &*pipeline].join(OsStr::new("=")));
            name = "passes-ep".to_owned();
        } else if is_short_with_value(&name) {
            value = Some(name.split_off(1).into());
        }
        let is_named = |flag: &&clap::Arg| {
            flag.get_long() == Some(&name) || flag.get_short().is_some_and(|c| name.chars().eq([c]))
        };
        let ours = command.get_arguments().find(is_named);
        let needs_value = match ours {
            Some(flag) => flag.get_num_args().is_some_and(|count| count.min_values() > 0),
            None => options::needs_value(&name).ok_or_else(|| unknown_flag(command, &name))?,
        };
        if needs_value && value.is_none() {
            value = Some(words.next().ok_or_else(|| usage(format!("`-{name}` needs a value")))?);
        }
        let name = ours.and_then(clap::Arg::get_long).map_or(name, str::to_owned);
        let mut text = OsString::from(format!("{}{name}", if name.len() == 1 { "-" } else { "--" }));
        value.iter().for_each(|value| text.extend([OsStr::new("="), value]));
        sorted.options.push((Given { name, text }, ours.is_some()));
    }
    Ok(sorted)
}

/// `-O2` and `-j4`.
fn is_short_with_value(name: &str) -> bool {
    let jobs = name.strip_prefix('j').filter(|count| count.parse::<u32>().is_ok());
    jobs.is_some() || name.strip_prefix('O').is_some_and(|level| level.len() == 1)
}

fn unknown_flag(command: &clap::Command, name: &str) -> Error {
    let known = command.get_arguments().filter(|flag| !flag.is_hide_set()).filter_map(clap::Arg::get_long);
    let mut registry = Registry::new();
    let is_pass = inkpass_gpu::register(&mut registry, &inkpass_gpu::Targets::built_in()).is_ok()
        && registry.pipeline(name).is_ok();
    usage(format!("unknown flag `-{name}`")).help(match nearest(name, known.chain(PASS_FLAGS)) {
        _ if is_pass && !name.is_empty() => format!("it is a pass: write `-passes={name}`"),
        Some(flag) => format!("did you mean `-{flag}`?"),
        None => "`--help` lists the flags".to_owned(),
    })
}

/// Replaces each `@file` with its words. A line that names a file is one word; any other splits as in a shell.
fn expand_lists(words: impl Iterator<Item = OsString>) -> Result<Vec<OsString>> {
    let mut expanded = Vec::new();
    for word in words {
        let Some(path) =
            word.as_bytes().strip_prefix(b"@").map(OsStr::from_bytes).filter(|_| !Path::new(&word).exists())
        else {
            expanded.push(word);
            continue;
        };
        let mut text = Vec::new();
        std::fs::File::open(path)
            .and_then(|file| {
                DecodeReaderBytesBuilder::new().utf8_passthru(true).strip_bom(true).build(file).read_to_end(&mut text)
            })
            .map_err(|cause| usage(format!("cannot read the list `{}`: {cause}", path.display())))?;
        let before = expanded.len();
        for line in text.split(|&byte| byte == b'\n').map(<[u8]>::trim_ascii).filter(|line| !line.is_empty()) {
            let split =
                Some(line).filter(|line| !Path::new(OsStr::from_bytes(line)).exists()).and_then(shlex::bytes::split);
            expanded.extend(split.unwrap_or_else(|| vec![line.to_vec()]).into_iter().map(OsString::from_vec));
        }
        if expanded.len() == before {
            // With no input at all, the tool would wait on standard input.
            return Err(usage(format!("the list `{}` is empty", path.display())));
        }
    }
    Ok(expanded)
}
