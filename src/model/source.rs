//! This module keeps the text that a user wrote, so that an error can show the line and mark the fault in it.

use std::io::{self, Read};
use std::{fs::File, ops::Range, path::Path, sync::Arc};

use annotate_snippets::{AnnotationKind, Group, Level, Renderer, Snippet};

use crate::error::{Error, Result};

/// A range of bytes.
pub(crate) type Span = Range<usize>;

/// An error shows this many characters of a long line before the fault, and as many from the fault on.
const SHOWN_CHARACTERS: usize = 70;

/// An error in some span of a string. It becomes a full error once it is known where the string was written.
#[derive(Debug)]
pub(crate) struct Mistake {
    pub(crate) span: Span,
    pub(crate) error: Error,
}

impl Mistake {
    pub(crate) fn new(span: Span, complaint: impl Into<String>) -> Self {
        Self { span, error: Error::bad_input(complaint) }
    }

    pub(crate) fn too_large(span: Span, complaint: impl Into<String>) -> Self {
        Self { span, error: Error::too_large(complaint) }
    }
}

/// A file, or a string that a plugin passed.
pub(crate) struct SourceText {
    pub(crate) name: String,
    pub(crate) text: String,
    is_file: bool,
}

impl SourceText {
    pub(crate) fn file(name: &str, text: String) -> Arc<Self> {
        Arc::new(Self { name: name.to_owned(), text, is_file: true })
    }

    /// Returns the same error with the name in front, and below it the line on which `span` starts, with the span
    /// marked.
    pub(crate) fn point(&self, span: Span, error: Error) -> Error {
        let text = self.text.as_str();
        // The end of the text is shown after its last word, not on an empty line.
        let start = text.floor_char_boundary(span.start.min(text.trim_end().len()));
        let (before, after) = text.split_at(start);
        let line = before.matches('\n').count() + 1;
        let before = before.rsplit('\n').next().unwrap_or_default();
        let after = after.lines().next().unwrap_or_default();

        let cut = before.char_indices().rev().nth(SHOWN_CHARACTERS).map_or(0, |(at, _)| at);
        let before = format!("{}{}", if cut > 0 { "..." } else { "" }, &before[cut..]);
        let kept = after.char_indices().nth(SHOWN_CHARACTERS).map_or(after.len(), |(at, _)| at);
        let shown = format!("{before}{}{}", &after[..kept], if kept < after.len() { "..." } else { "" });
        let marked = before.len()..before.len() + after.ceil_char_boundary(span.len().min(kept));

        let snippet = Snippet::source(shown).line_start(line).annotation(AnnotationKind::Primary.span(marked));
        let drawn = Renderer::plain()
            .term_width(20 * SHOWN_CHARACTERS)
            .render(&[Group::with_level(Level::ERROR).element(snippet)]);
        let location = if self.is_file { format!("{}, line {line}", self.name) } else { self.name.clone() };
        Error::new(error.kind(), format!("{location}: {error}\n{}", drawn.trim_end()))
    }
}

/// An expression or a picture, and where it was written. Clones are cheap.
#[derive(Clone)]
pub(crate) struct Excerpt {
    pub(crate) text: Arc<str>,
    source: Arc<SourceText>,
    /// Where it stands in the source. In a file this includes the quotes, and escapes as they were typed.
    span: Span,
}

impl Excerpt {
    /// Returns a string that a plugin passed. `name` says in errors what it is for.
    pub(crate) fn alone(name: &str, text: &str) -> Self {
        let source = Arc::new(SourceText { name: name.to_owned(), text: text.to_owned(), is_file: false });
        Self { text: text.into(), source, span: 0..text.len() }
    }

    /// Returns the TOML value at `span`, whose text after unescaping is `text`.
    pub(crate) fn in_file(source: &Arc<SourceText>, span: Span, text: &str) -> Self {
        Self { text: text.into(), source: source.clone(), span }
    }

    /// Parses the text, and shows any mistake where it was written.
    pub(crate) fn read<T>(&self, parse: impl FnOnce(&str) -> Result<T, Mistake>) -> Result<T> {
        parse(&self.text).map_err(|mistake| self.point(mistake))
    }

    /// Returns the error for a mistake in the text, with the line of the source on which it was typed.
    pub(crate) fn point(&self, Mistake { span, error }: Mistake) -> Error {
        let typed = &self.source.text[self.span.clone()];
        let span = if !self.source.is_file {
            span
        } else if typed.starts_with(['"', '\'']) {
            self.span.start + typed_offset(typed, span.start)..self.span.start + typed_offset(typed, span.end)
        } else {
            self.span.clone()
        };
        self.source.point(span, error)
    }

    /// Returns the same error, with all of this text marked.
    pub(crate) fn blame(&self, error: Error) -> Error {
        self.point(Mistake { span: span_of(self.text.trim(), &self.text), error })
    }
}

/// Returns the bytes of a file, or `None` if it has more than `most`.
pub(crate) fn read_at_most(path: &Path, most: usize) -> Result<Option<Vec<u8>>> {
    let bytes = File::open(path).and_then(|file| take_at_most(file, most));
    bytes.map_err(|error| Error::bad_input(format!("cannot read {}: {error}", path.display())))
}

/// Does the same for any reader. The limit is on what is read, since a pipe or a device has no size to ask for.
pub(crate) fn take_at_most(reader: impl Read, most: usize) -> io::Result<Option<Vec<u8>>> {
    let mut bytes = Vec::new();
    reader.take(most as u64 + 1).read_to_end(&mut bytes)?;
    Ok((bytes.len() <= most).then_some(bytes))
}

/// Returns where `part`, which must be a slice of `whole`, lies in it.
pub(crate) fn span_of(part: &str, whole: &str) -> Span {
    let start = part.as_ptr().addr() - whole.as_ptr().addr();
    start..start + part.len()
}

/// Cuts a word to a length that a message can quote.
pub(crate) fn brief(word: &str) -> String {
    if word.chars().nth(40).is_some() { format!("{word:.40}...") } else { word.to_owned() }
}

/// Returns where in a TOML string literal the byte at `offset` of its value was typed. The TOML parser keeps no such
/// map.
fn typed_offset(literal: &str, offset: usize) -> usize {
    let has_escapes = literal.starts_with('"');
    let mut rest = match literal.strip_prefix("\"\"\"").or(literal.strip_prefix("'''")) {
        Some(rest) => rest.strip_prefix('\n').unwrap_or(rest),
        None => &literal[1..],
    };
    let mut read = 0;
    while let Some(next) = rest.chars().next() {
        let (typed, meant) = match rest.strip_prefix('\\').filter(|_| has_escapes) {
            None => (next.len_utf8(), next.len_utf8()),
            Some(escape) if escape.starts_with(char::is_whitespace) => {
                (rest.len() - escape.trim_ascii_start().len(), 0)
            }
            Some(escape) => {
                let digits = match escape.chars().next() {
                    Some('x') => 2,
                    Some('u') => 4,
                    Some('U') => 8,
                    _ => 0,
                };
                let code = escape.get(1..=digits).and_then(|digits| u32::from_str_radix(digits, 16).ok());
                (2 + digits, code.and_then(char::from_u32).map_or(1, char::len_utf8))
            }
        };
        read += meant;
        if read > offset {
            break;
        }
        rest = rest.get(typed..).unwrap_or_default();
    }
    literal.len() - rest.len()
}
