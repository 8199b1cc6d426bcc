//! A scratch folder to run the tool in.

use std::fmt;
use std::fs;
use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};

use serde_json::Value;

pub const TOOL: &str = env!("CARGO_BIN_EXE_faulty-opt");
pub const TRIGGER: &str = include_str!("inputs/trigger.ll");
pub const KERNEL: &str = include_str!("inputs/kernel.ll");
pub const INVALID: &str = "define i32 @f() {\n  %self = add i32 %self, 1\n  ret i32 %self\n}\n";

/// [`KERNEL`], and so many more.
pub fn many_kernels(count: usize) -> String {
    let kernels: String =
        (0..count).map(|n| format!("define ptx_kernel void @k{n}(ptr %p) {{ ret void }}\n")).collect();
    format!("{KERNEL}{kernels}")
}

/// A pass of `faulty-opt` that fails.
#[derive(Clone, Copy)]
pub struct Fault {
    pub pass: &'static str,
    /// The limit that stops it, if it needs one.
    pub limit: &'static str,
    pub kind: &'static str,
    pub status: i32,
}

pub const FAULTS: [Fault; 9] = [
    Fault { pass: "fail", limit: "", kind: "pass", status: 1 },
    Fault { pass: "panic", limit: "", kind: "panic", status: 70 },
    Fault { pass: "break-ir", limit: "", kind: "broken-ir", status: 1 },
    Fault { pass: "crash", limit: "", kind: "crash", status: 70 },
    Fault { pass: "overflow", limit: "", kind: "crash", status: 70 },
    Fault { pass: "fatal", limit: "", kind: "crash", status: 70 },
    Fault { pass: "exit", limit: "", kind: "crash", status: 70 },
    // A hundred times what it takes to reach the pass, for a busy machine.
    Fault { pass: "spin", limit: "--timeout=1", kind: "timeout", status: 1 },
    Fault { pass: "eat", limit: "--memory-limit=1G", kind: "out-of-memory", status: 1 },
];

/// insta's snapshot, without a copy of the test in its header.
macro_rules! snapshot {
    ($value:expr) => {
        insta::with_settings!({ omit_expression => true }, { insta::assert_snapshot!($value) })
    };
}

/// A folder that starts with `trigger.ll` and `kernel.ll`.
pub struct Folder(tempfile::TempDir);

impl Folder {
    pub fn new() -> Self {
        let folder = Self(tempfile::tempdir().unwrap());
        folder.write("trigger.ll", TRIGGER);
        folder.write("kernel.ll", KERNEL);
        folder
    }

    pub fn path(&self, name: impl AsRef<Path>) -> PathBuf {
        self.0.path().join(name)
    }

    pub fn write(&self, name: impl AsRef<Path>, contents: impl AsRef<[u8]>) {
        let path = self.path(name);
        fs::create_dir_all(path.parent().unwrap()).unwrap();
        fs::write(path, contents).unwrap();
    }

    #[track_caller]
    pub fn read(&self, name: impl AsRef<Path>) -> Vec<u8> {
        fs::read(self.path(name)).unwrap()
    }

    #[track_caller]
    pub fn text(&self, name: impl AsRef<Path>) -> String {
        String::from_utf8(self.read(name)).unwrap()
    }

    /// The names in a folder, hidden ones too, in order.
    pub fn list(&self, name: &str) -> Vec<String> {
        let entries = fs::read_dir(self.path(name)).unwrap();
        let mut names: Vec<_> = entries.map(|entry| entry.unwrap().file_name().display().to_string()).collect();
        names.sort();
        names
    }

    /// Any program, in this folder, with none of the settings of whoever runs the tests.
    pub fn program(&self, program: impl AsRef<Path>) -> Command {
        let mut command = Command::new(program.as_ref());
        command.current_dir(self.0.path()).stdin(Stdio::null());
        let ours = ["INKPASS_LOG", "INKPASS_CALL_STACK_LEVEL", "INKPASS_CACHE_DIR", "INKPASS_CACHE_SIZE"];
        let jobservers = ["CARGO_MAKEFLAGS", "MAKEFLAGS", "MFLAGS"];
        for name in ["NO_COLOR", "CLICOLOR", "CLICOLOR_FORCE"].iter().chain(&ours).chain(&jobservers) {
            command.env_remove(name);
        }
        command
    }

    /// The tool, with `arguments` split at spaces.
    pub fn command(&self, arguments: &str) -> Command {
        let mut command = self.program(TOOL);
        command.args(arguments.split_whitespace());
        command
    }

    pub fn run(&self, arguments: &str) -> Ran {
        Ran::of(&mut self.command(arguments))
    }

    /// Runs a line of bash, in which `$TOOL` is the tool.
    pub fn shell(&self, line: &str) -> Ran {
        Ran::of(self.program("bash").env("TOOL", TOOL).args(["-c", line]))
    }

    /// What a report shows in a browser after `statements`, which are those of lit's `browse.py`.
    #[track_caller]
    pub fn browse(&self, page: &str, statements: &[&str]) -> String {
        let script = concat!(env!("CARGO_MANIFEST_DIR"), "/../lit-tests/report/Inputs/browse.py");
        Ran::of(self.program("python3").args([script, page]).args(statements)).text()
    }

    /// Each command line with what it printed. All must fail with status 1 and leave no file.
    #[track_caller]
    pub fn refusals(&self, lines: &[&str]) -> String {
        let before = self.list(".");
        let transcript = lines.iter().map(|line| format!("$ {line}\n{}\n", self.run(line).failed(1).stderr)).collect();
        assert_eq!(self.list("."), before);
        transcript
    }
}

/// A finished run.
pub struct Ran {
    /// `None` after a signal.
    pub status: Option<i32>,
    pub stdout: Vec<u8>,
    pub stderr: String,
}

impl Ran {
    pub fn of(command: &mut Command) -> Self {
        let output = command.output().unwrap();
        let stderr = String::from_utf8_lossy(&output.stderr).into_owned();
        Self { status: output.status.code(), stdout: output.stdout, stderr }
    }

    /// The standard output of a run that must succeed without a word.
    #[track_caller]
    pub fn quiet(self) -> Vec<u8> {
        assert_eq!((self.status, self.stderr.as_str()), (Some(0), ""));
        self.stdout
    }

    #[track_caller]
    pub fn text(self) -> String {
        String::from_utf8(self.quiet()).unwrap()
    }

    #[track_caller]
    pub fn failed(self, status: i32) -> Self {
        assert_eq!(self.status, Some(status), "{self}");
        self
    }

    #[track_caller]
    pub fn said(self, part: &str) -> Self {
        assert!(self.stderr.contains(part), "no `{part}` in: {self}");
        self
    }

    /// The diagnostics of a run with `--error-format=json`.
    #[track_caller]
    pub fn json(&self) -> Vec<Value> {
        self.stderr.lines().map(|line| serde_json::from_str(line).expect(line)).collect()
    }
}

impl fmt::Display for Ran {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "status {:?}\n{}", self.status, self.stderr)
    }
}
