//! TOML values by type, with errors at their place.

use std::sync::Arc;

use dashu_int::IBig;
use toml::{
    Spanned,
    de::{DeTable, DeValue},
};

use crate::{
    error::{Error, Result, unknown},
    model::source::{Excerpt, Source, Span, brief},
};

/// A key and its value, or one item of the key's list.
#[derive(Clone)]
pub(super) struct Field<'a> {
    pub(super) key: &'a str,
    key_span: Span,
    value: &'a Spanned<DeValue<'a>>,
    source: &'a Arc<Source>,
}

impl<'a> Field<'a> {
    pub(super) fn at_key(&self, error: Error) -> Error {
        self.source.point(self.key_span.clone(), error)
    }

    pub(super) fn at_value(&self, error: Error) -> Error {
        self.source.point(self.value.span(), error)
    }

    fn mismatch(&self, wanted: &str) -> Error {
        let found = self.value.get_ref().type_str();
        self.at_value(Error::bad_input(format!("`{}` takes {wanted}, not this {found}", brief(self.key))))
    }

    pub(super) fn string(&self, wanted: &str) -> Result<&'a str> {
        self.value.get_ref().as_str().ok_or_else(|| self.mismatch(wanted))
    }

    pub(super) fn integer(&self) -> Result<i64> {
        let integer = self.value.get_ref().as_integer().ok_or_else(|| self.mismatch("an integer"))?;
        i64::from_str_radix(integer.as_str(), integer.radix())
            .map_err(|_| self.at_value(Error::bad_input("this does not fit in 64 bits: keep integers below 2^63")))
    }

    /// A string, or an integer of any size in decimal.
    pub(super) fn string_or_integer(&self, wanted: &str) -> Result<String> {
        match self.value.get_ref().as_integer().map(|integer| IBig::from_str_radix(integer.as_str(), integer.radix())) {
            Some(Ok(integer)) => Ok(integer.to_string()),
            _ => self.string(wanted).map(str::to_owned),
        }
    }

    pub(super) fn truth(&self) -> Result<bool> {
        self.value.get_ref().as_bool().ok_or_else(|| self.mismatch("true or false, with no quotes, in a rule on edges"))
    }

    pub(super) fn is_string(&self) -> bool {
        self.value.get_ref().is_str()
    }

    pub(super) fn picture(&self) -> Result<Excerpt> {
        Ok(Excerpt::in_file(self.source, self.value.span(), self.string("a picture in quotes")?))
    }

    pub(super) fn expression(&self) -> Result<Excerpt> {
        let text = self.string_or_integer("an integer, or an expression in quotes")?;
        Ok(Excerpt::in_file(self.source, self.value.span(), &text))
    }

    /// The value that the word stands for.
    pub(super) fn choice<T: Copy>(&self, kind: &str, choices: &[(&str, T)]) -> Result<T> {
        let word = self.string("a word in quotes")?;
        let found = choices.iter().find(|(known, _)| *known == word).map(|&(_, value)| value);
        found.ok_or_else(|| self.at_value(unknown(kind, &brief(word), choices.iter().map(|&(known, _)| known))))
    }

    pub(super) fn table(&self) -> Result<Table<'a>> {
        let entries = self.value.get_ref().as_table().ok_or_else(|| self.mismatch("a table of keys"))?;
        Ok(Table::new(self.source, entries, self.value.span()))
    }

    /// The items of a list. Anything else stands for a list of one.
    fn items(&self) -> Vec<Self> {
        match self.value.get_ref().as_array() {
            Some(items) => items.iter().map(|value| Self { value, ..self.clone() }).collect(),
            None => vec![self.clone()],
        }
    }
}

pub(super) struct Table<'a> {
    /// In the order of the file.
    pub(super) fields: Vec<Field<'a>>,
    span: Span,
    source: &'a Arc<Source>,
}

impl<'a> Table<'a> {
    pub(super) fn new(source: &'a Arc<Source>, entries: &'a DeTable<'a>, span: Span) -> Self {
        let fields =
            entries.iter().map(|(key, value)| Field { key: key.get_ref(), key_span: key.span(), value, source });
        Self { fields: fields.collect(), span, source }
    }

    pub(super) fn get(&self, key: &str) -> Option<&Field<'a>> {
        self.fields.iter().find(|field| field.key == key)
    }

    pub(super) fn optional<T>(&self, key: &str, read: impl FnOnce(&Field<'a>) -> Result<T>) -> Result<Option<T>> {
        self.get(key).map(read).transpose()
    }

    /// `example` is a value to show if the key is missing.
    pub(super) fn required(&self, key: &str, example: &str) -> Result<&Field<'a>> {
        self.get(key).ok_or_else(|| {
            let complaint = format!("`{key}` is missing here: add a line like {key} = \"{example}\"");
            self.source.point(self.span.clone(), Error::bad_input(complaint))
        })
    }

    /// Reads each item under the key; there are none if it is missing.
    pub(super) fn list<T>(&self, key: &str, read: impl FnMut(&Field<'a>) -> Result<T>) -> Result<Vec<T>> {
        self.get(key).map(Field::items).unwrap_or_default().iter().map(read).collect()
    }

    /// Reads each field of the table under the key; there are none if it is missing.
    pub(super) fn entries<T>(&self, key: &str, read: impl FnMut(&Field<'a>) -> Result<T>) -> Result<Vec<T>> {
        self.optional(key, Field::table)?.iter().flat_map(|table| &table.fields).map(read).collect()
    }
}
