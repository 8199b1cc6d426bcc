//! Reads a command line in opt's style: one dash or two, `@file`s, and LLVM's options among ours.

use std::ffi::{OsStr, OsString};
use std::os::unix::ffi::OsStrExt;
use std::path::{Path, PathBuf};

use clap::{ArgAction, CommandFactory, FromArgMatches};
use inkpass::process::llvm_option_needs_value;
use inkpass::{Error, Registry, Result, nearest};

use crate::flags::Flags;
use crate::lists::Expanded;
use crate::usage::usage;

/// intel/llvm's tests name these passes as flags.
const PASS_FLAGS: [&str; 2] = ["globaloffset", "localaccessortosharedmemory"];
const IGNORED: [&str; 1] = ["bugpoint-enable-legacy-pm"];
/// Flags of opt and llc that would otherwise be unknown, or taken by LLVM and never read.
const UNSUPPORTED: [(&[&str], &str); 8] = [
    (&["march"], "name the target with `-mtriple`"),
    (&["load"], "it is for the legacy pass manager; `-load-pass-plugin` loads passes for the new one"),
    (&["debug", "debug-only"], "it needs an LLVM built with assertions; `INKPASS_LOG=info` logs each pass"),
    (&["codegen-opt-level"], "`-O0` to `-O3` set the level of code generation"),
    (&["stats-json", "save-stats"], "`-stats` prints the counters as text"),
    (&["run-pass", "x", "enable-new-pm"], "llc reads machine IR, and runs single passes on it"),
    (&["split-dwarf-output"], "run llc with that flag on the output"),
    (
        &[
            "debugify-export",
            "enable-profcheck",
            "run-twice",
            "verify-debuginfo-preserve",
            "verify-di-preserve-export",
            "verify-each-debuginfo-preserve",
        ],
        "use opt with inkpass's plugin",
    ),
];

/// One option, under its long name if it has one.
#[derive(Clone)]
pub(crate) struct Given {
    pub(crate) name: String,
    pub(crate) value: Option<OsString>,
    /// Or else LLVM's.
    pub(crate) is_ours: bool,
}

impl Given {
    /// As `--name` or `--name=value`.
    pub(crate) fn text(&self) -> OsString {
        let mut text = OsString::from(if self.name.len() == 1 { "-" } else { "--" });
        text.push(&self.name);
        if let Some(value) = &self.value {
            text.push("=");
            text.push(value);
        }
        text
    }
}

/// The words of a command line, sorted. A mistake in one does not hide the others, which may say how to report it.
pub(crate) struct CommandLine {
    /// Ours and LLVM's, in order.
    pub(crate) options: Vec<Given>,
    pub(crate) inputs: Vec<OsString>,
    /// The `@file`s that it came from.
    pub(crate) lists: Vec<PathBuf>,
    program: OsString,
    command: clap::Command,
    mistake: Option<Error>,
}

pub(crate) enum Request {
    Run(Box<Flags>),
    /// `--help`, `--version` or `--generate`.
    Print(String),
}

impl CommandLine {
    pub(crate) fn new(program: &OsStr, Expanded { words, lists, mistake }: Expanded) -> Self {
        let version = format!("{} (LLVM {})", env!("CARGO_PKG_VERSION"), inkpass::llvm_version());
        let mut command = Flags::command().version(version).display_name(name_of(program));
        command.build();
        let (options, inputs, program) = (Vec::new(), Vec::new(), program.to_owned());
        let mut line = Self { options, inputs, lists, program, command, mistake };
        let mut words = words.into_iter();
        while let Some(word) = words.next() {
            match word.as_bytes().strip_prefix(b"-") {
                None | Some(b"") => line.inputs.push(word),
                Some(b"-") => line.inputs.extend(words.by_ref()),
                Some(option) => line.add_option(option.strip_prefix(b"-").unwrap_or(option), &mut words),
            }
        }
        line
    }

    /// The value that the option `name` was last given.
    pub(crate) fn value(&self, name: &str) -> Option<&OsStr> {
        self.options.iter().rfind(|given| given.name == name)?.value.as_deref()
    }

    /// Whether it only asks the tool about itself.
    pub(crate) fn asks_for_help(&self) -> bool {
        self.options.iter().any(|given| {
            given.name.starts_with("help") || ["version", "generate", "print-passes"].contains(&&*given.name)
        })
    }

    /// Parses our flags, and sets LLVM's options.
    pub(crate) fn parse(&mut self) -> Result<Request> {
        if let Some(mistake) = self.mistake.take() {
            return Err(mistake);
        }
        let ours = self.options.iter().filter(|given| given.is_ours).map(Given::text);
        let words = [self.program.clone()].into_iter().chain(ours).chain(["--".into()]).chain(self.inputs.clone());
        let matches = self.command.try_get_matches_from_mut(words);
        let flags = match matches.and_then(|mut matches| Flags::from_arg_matches_mut(&mut matches)) {
            Ok(flags) => flags,
            Err(shown) if !shown.use_stderr() => return Ok(Request::Print(shown.to_string())),
            Err(mistake) => {
                let text = mistake.to_string();
                let cause = text.trim_start_matches("error: ").split("\n\n").next().unwrap_or_default();
                let cause = cause.split_whitespace().collect::<Vec<_>>().join(" ");
                return Err(usage(cause).help("`--help` lists the flags"));
            }
        };
        if let Some(wanted) = flags.generate {
            let command = Flags::command().name(name_of(&self.program)).version(env!("CARGO_PKG_VERSION"));
            return wanted.text(command).map(Request::Print);
        }
        let for_llvm: Vec<_> = self.options.iter().filter(|given| !given.is_ours).map(Given::text).collect();
        inkpass_driver::set_llvm_options(&name_of(&self.program), &for_llvm)?;
        Ok(Request::Run(Box::new(flags)))
    }

    /// `option` is without its dashes. Its value may be the first of `rest`.
    fn add_option(&mut self, option: &[u8], rest: &mut impl Iterator<Item = OsString>) {
        let mut parts = option.splitn(2, |&byte| byte == b'=');
        let name = String::from_utf8_lossy(parts.next().unwrap_or_default()).into_owned();
        let value = parts.next().map(|bytes| OsStr::from_bytes(bytes).to_owned());
        if IGNORED.contains(&name.as_str()) {
            return;
        }
        let added = respell(name, value, rest).and_then(|(name, value)| self.add(name, value, rest));
        if let Err(mistake) = added {
            self.mistake.get_or_insert(mistake);
        }
    }

    fn add(
        &mut self,
        name: String,
        mut value: Option<OsString>,
        rest: &mut impl Iterator<Item = OsString>,
    ) -> Result<()> {
        let is_named = |flag: &&clap::Arg| {
            flag.get_long() == Some(&name) || flag.get_short().is_some_and(|c| name.chars().eq([c]))
        };
        let ours = self.command.get_arguments().find(is_named);
        let needs_value = match (ours, &self.mistake) {
            (Some(flag), _) => flag.get_num_args().is_some_and(|count| count.min_values() > 0),
            // Only the first mistake is reported, and advice takes time.
            (None, Some(_)) => llvm_option_needs_value(&name).unwrap_or(false),
            (None, None) => llvm_option_needs_value(&name).ok_or_else(|| unknown_flag(&self.command, &name))?,
        };
        if needs_value && value.is_none() {
            value = Some(rest.next().ok_or_else(|| needs_a_value(&name))?);
        }
        let name = ours.and_then(clap::Arg::get_long).map_or(name, str::to_owned);
        if let Some(path) = value.as_ref().filter(|_| name == "load-pass-plugin") {
            // At once, as the words that follow may be its options.
            inkpass_driver::load_pass_plugin(path.as_ref())?;
        }
        if ours.is_some_and(|flag| matches!(flag.get_action(), ArgAction::SetTrue)) && !is_on(&name, value.take())? {
            self.options.retain(|given| given.name != name);
        } else {
            self.options.push(Given { name, value, is_ours: ours.is_some() });
        }
        Ok(())
    }
}

fn name_of(program: &OsStr) -> String {
    Path::new(program).file_name().unwrap_or_default().to_string_lossy().into_owned()
}

/// Rewrites the flags of opt that clap cannot describe, and refuses those that are not supported.
fn respell(
    mut name: String,
    value: Option<OsString>,
    rest: &mut impl Iterator<Item = OsString>,
) -> Result<(String, Option<OsString>)> {
    if let Some((_, instead)) = UNSUPPORTED.iter().find(|(flags, _)| flags.contains(&name.as_str())) {
        return Err(usage(format!("`-{name}` is not supported")).help(*instead));
    }
    if PASS_FLAGS.contains(&name.as_str()) {
        return Ok(("pass-flag".to_owned(), Some(name.into())));
    }
    if let Some(point) = name.strip_prefix("passes-ep-") {
        let pipeline = value.or_else(|| rest.next()).ok_or_else(|| needs_a_value(&name))?;
        return Ok(("passes-ep".to_owned(), Some([point.as_ref(), &*pipeline].join(OsStr::new("=")))));
    }
    if is_short_with_value(&name) {
        let value = name.split_off(1);
        return Ok((name, Some(value.into())));
    }
    Ok((name, value))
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
