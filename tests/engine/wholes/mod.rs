//! Rules about whole pieces and whole lines, and the expressions that name their parts.

mod lines;
mod names;
mod pieces;
pub mod random;

/// Asserts that a problem file is refused with a message that gives this line and this cause.
#[track_caller]
fn assert_mistake(text: &str, line: usize, cause: &str) {
    let message = rowsweep::Problem::from_toml("p.toml", text).unwrap_err().to_string();
    assert!(message.contains(&format!("line {line}:")) && message.contains(cause), "{message}");
}
