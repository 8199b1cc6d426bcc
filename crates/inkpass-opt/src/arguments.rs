//! Reads a command line in opt's style: one dash or two, `@file`s, and LLVM's options among ours.

use std::ffi::{OsStr, OsString};
use std::io::Read;
use std::os::unix::ffi::{OsStrExt, OsStringExt};
use std::path::Path;

use clap::{ArgAction, CommandFactory, FromArgMatches};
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
const UNSUPPORTED: [(&[&str], &str); 8] = [
    (&["march"], "name the target with `-mtriple`"),
    (&["load", "load-pass-plugin"], "LLVM is linked in statically; use opt with inkpass's plugin beside yours"),
    (&["debug", "debug-only"], "it needs an LLVM built with assertions; `INKPASS_LOG=info` logs each pass"),
    (&["enable-debugify"], "write `-passes=debugify,…,check-debugify`, or give `-debugify-each`"),
    (&["codegen-opt-level"], "`-O0` to `-O3` set the level of code generation"),
    (&["stats-json", "save-stats"], "`-stats` prints the counters as text"),
    (
        &["module-summary", "module-hash", "thinlto-bc", "thinlto-split-lto-unit", "thin-link-bitcode-file"],
        "run opt with that flag on the output",
    ),
    (
        &[
            "aa-pipeline",
            "disable-loop-unrolling",
            "disable-simplify-libcalls",
            "disable-builtin",
            "discard-value-names",
            "pgo-kind",
            "profile-file",
            "run-twice",
            "strip-named-metadata",
            "verify-debuginfo-preserve",
            "verify-each-debuginfo-preserve",
        ],
        "use opt with inkpass's plugin",
    ),
];
/// How deep `@file`s may name each other, which also ends a cycle.
const MOST_NESTED_LISTS: usize = 16;

/// One option, as `--name` or `--name=value`.
pub(crate) struct Given {
    pub(crate) name: String,
    pub(crate) text: OsString,
    /// Or else LLVM's.
    pub(crate) is_ours: bool,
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
        let sorted = sort(&command, expand_lists(words, 0)?)?;
        let ours = sorted.options.iter().filter(|given| given.is_ours).map(|given| given.text.clone());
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
            sorted.options.iter().filter(|given| !given.is_ours).map(|given| given.text.as_bytes()).collect();
        if !for_llvm.is_empty() {
            let values = || for_llvm.iter().map(|text| String::from_utf8_lossy(text)).collect::<Vec<_>>().join(" ");
            options::set(&name, &for_llvm)
                .map_err(|cause| usage(format!("LLVM refuses `{}`. {}", values(), cause.trim()).trim_end()))?;
        }
        Ok(Request::Run(Box::new(Self { flags, options: sorted.options })))
    }
}

#[derive(Default)]
struct Sorted {
    options: Vec<Given>,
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
        if let Some((_, instead)) = UNSUPPORTED.iter().find(|(flags, _)| flags.contains(&name.as_str())) {
            return Err(usage(format!("`-{name}` is not supported")).help(*instead));
        }
        if PASS_FLAGS.contains(&name.as_str()) {
            value = Some(std::mem::replace(&mut name, "pass-flag".to_owned()).into());
        } else if let Some(point) = name.strip_prefix("passes-ep-") {
            let pipeline = value.or_else(|| words.next()).ok_or_else(|| needs_a_value(&name))?;
            value = Some([point.as_ref(), &*pipeline].join(OsStr::new("=")));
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
            value = Some(words.next().ok_or_else(|| needs_a_value(&name))?);
        }
        let name = ours.and_then(clap::Arg::get_long).map_or(name, str::to_owned);
        if ours.is_some_and(|flag| matches!(flag.get_action(), ArgAction::SetTrue)) && !is_on(&name, value.take())? {
            sorted.options.retain(|given| given.name != name);
            continue;
        }
        let mut text = OsString::from(format!("{}{name}", if name.len() == 1 { "-" } else { "--" }));
        value.iter().for_each(|value| text.extend([OsStr::new("="), value]));
        sorted.options.push(Given { name, text, is_ours: ours.is_some() });
    }
    Ok(sorted)
}

fn needs_a_value(name: &str) -> Error {
    usage(format!("`-{name}` needs a value"))
}

/// opt's switches take `=true` and `=false`.
fn is_on(name: &str, value: Option<OsString>) -> Result<bool> {
    let Some(value) = value else { return Ok(true) };
    match value.to_ascii_lowercase().as_bytes() {
        b"true" | b"1" => Ok(true),
        b"false" | b"0" => Ok(false),
        _ => Err(usage(format!("`-{name}` is `true` or `false`, not `{}`", value.display()))),
    }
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
fn expand_lists(words: impl IntoIterator<Item = OsString>, depth: usize) -> Result<Vec<OsString>> {
    let mut expanded = Vec::new();
    for word in words {
        let Some(path) =
            word.as_bytes().strip_prefix(b"@").map(OsStr::from_bytes).filter(|_| !Path::new(&word).exists())
        else {
            expanded.push(word);
            continue;
        };
        if depth == MOST_NESTED_LISTS {
            return Err(usage(format!(
                "the list `{}` names itself, or lies more than {depth} lists deep",
                path.display()
            )));
        }
        let mut text = Vec::new();
        std::fs::File::open(path)
            .and_then(|file| {
                DecodeReaderBytesBuilder::new().utf8_passthru(true).strip_bom(true).build(file).read_to_end(&mut text)
            })
            .map_err(|cause| usage(format!("cannot read the list `{}`: {cause}", path.display())))?;
        let mut listed = Vec::new();
        for line in text.split(|byte| b"\r\n".contains(byte)).map(<[u8]>::trim_ascii).filter(|line| !line.is_empty()) {
            let split =
                Some(line).filter(|line| !Path::new(OsStr::from_bytes(line)).exists()).and_then(shlex::bytes::split);
            listed.extend(split.unwrap_or_else(|| vec![line.to_vec()]).into_iter().map(OsString::from_vec));
        }
        if listed.is_empty() {
            // With no input at all, the tool would wait on standard input.
            return Err(usage(format!("the list `{}` is empty", path.display())));
        }
        expanded.extend(expand_lists(listed, depth + 1)?);
    }
    Ok(expanded)
}
