//! The engine's messages name options by their flags, and methods as Rust does. This module respells them for Python.

use super::options::{FLAGS, Flag};

/// The advice about row rules that names Rust's methods, and the same for Python.
const METHODS: [(&str, &str); 2] = [
    ("state it as a `MaskRule`, or give `RowRule::cell_rule`", "state it with `Problem.from_masks`"),
    ("`RowRule::cell`", "`cell=`"),
];

/// Returns `message` with each flag spelled as a keyword: `--mod` as `mod=`, and `--at max` as `at="max"`.
///
/// Advice that names Rust's methods is reworded too.
///
/// Flags in the user's own text are left as they are. That is whatever stands between backticks, the lines after the
/// first, which show a file, and each of the texts in `verbatim`, such as paths, which messages give without quotes.
pub fn in_keywords(message: &str, verbatim: &[String]) -> String {
    let (mut respelled, mut copied) = (String::new(), 0);
    for (start, _) in message.lines().next().unwrap_or_default().match_indices('-') {
        let before = &message[..start];
        let is_quoted = before.matches('`').count() % 2 == 1;
        let name = first_word(&message[start..]);
        let Some(flag) = FLAGS.iter().find(|flag| flag.name == name && !flag.keyword.is_empty()) else { continue };
        let end = start + name.len();
        let covers = |text: &String| message.match_indices(text).any(|(at, _)| at <= start && end <= at + text.len());
        if is_quoted || !(before.is_empty() || before.ends_with(' ')) || verbatim.iter().any(covers) {
            continue;
        }
        let next = message[end..].strip_prefix(' ').map_or("", first_word);
        let value = python_value(flag, next);
        respelled += &format!("{}{}={}", &message[copied..start], flag.keyword, value.as_deref().unwrap_or_default());
        copied = if value.is_some() { end + 1 + next.len() } else { end };
    }
    let respelled = respelled + &message[copied..];
    METHODS.iter().fold(respelled, |message, (rust, python)| message.replace(rust, python))
}

/// Returns the text up to the first white space, without the punctuation of the sentence.
fn first_word(text: &str) -> &str {
    text.split(char::is_whitespace).next().unwrap_or_default().trim_end_matches([',', '.', ':', ';', ')'])
}

/// Returns the word after a flag as Python would write it, if it is an example of the flag's value and not prose.
fn python_value(flag: &Flag, word: &str) -> Option<String> {
    match word.split_once('=') {
        Some((name, _)) => Some(format!("{{\"{name}\": ...}}")),
        None if word == flag.placeholder => Some("...".to_owned()),
        None if flag.placeholder.split('|').any(|choice| choice == word) => Some(format!("\"{word}\"")),
        None => word.parse::<u64>().ok().map(|number| number.to_string()),
    }
}

#[test]
fn flags_become_keywords_outside_the_users_text() {
    let respell = |message| in_keywords(message, &["my --mod file".to_owned(), "k".to_owned()]);
    assert_eq!(respell("--up-to: add --at max, -k or --data w=FILE"), r#"up_to=: add at="max", k= or data={"w": ...}"#);
    for message in ["`a --mod b` is odd", "cannot read my --mod file: no", "odd\n   2 | a -k b", "a-k --modern"] {
        assert_eq!(respell(message), message);
    }
}
