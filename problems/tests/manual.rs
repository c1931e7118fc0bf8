//! Runs the console examples of the manual, and compares their output.

#[test]
fn the_console_examples_are_true() {
    trycmd::TestCases::new().case("../*.md").case("../docs/*.md");
}
