//! Runs the built `rowsweep` command from a shell, as a user would.

use std::{
    env,
    path::Path,
    process::{Command, Stdio},
};

use serde_json::Value;

pub struct Outcome {
    pub status: Option<i32>,
    pub stdout: String,
    pub stderr: String,
}

pub fn shell(line: &str) -> Outcome {
    let folder = Path::new(env!("CARGO_BIN_EXE_rowsweep")).parent().unwrap().to_owned();
    let path = env::join_paths([folder].into_iter().chain(env::split_paths(&env::var_os("PATH").unwrap()))).unwrap();
    let mut bash = Command::new("bash");
    let output = bash.args(["-o", "pipefail", "-c", line]).env("PATH", path).stdin(Stdio::null()).output().unwrap();
    let [stdout, stderr] = [output.stdout, output.stderr].map(|bytes| String::from_utf8(bytes).unwrap());
    Outcome { status: output.status.code(), stdout, stderr }
}

/// The output of a line that must succeed and leave standard error empty.
#[track_caller]
pub fn printed(line: &str) -> String {
    let Outcome { status, stdout, stderr } = shell(line);
    assert_eq!((status, stderr.as_str()), (Some(0), ""), "{line}\n{stdout}");
    stdout.trim_end().to_owned()
}

pub fn object(line: &str) -> Value {
    serde_json::from_str(&printed(&format!("{line} --format json"))).unwrap()
}

#[track_caller]
pub fn assert_refused(line: &str, wanted: i32, says: &str) {
    let Outcome { status, stdout, stderr } = shell(line);
    assert_eq!((status, stdout.as_str()), (Some(wanted), ""), "{line}\n{stderr}");
    assert!(stderr.contains(says), "{line}: {says:?} is not in {stderr:?}");
}

/// A line that runs in a fresh folder holding `files`.
pub fn among(files: &[(&str, &str)], line: &str) -> String {
    let write = |(name, text): &(&str, &str)| format!("printf %s '{}' > '{name}'; ", text.replace('\'', r"'\''"));
    let files: String = files.iter().map(write).collect();
    format!(r#"folder=$(mktemp -d); trap 'rm -r "$folder"' EXIT; cd "$folder"; {files}{line}"#)
}
