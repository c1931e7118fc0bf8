//! This module reads the integer in one field of a grid, as people, spreadsheets and NumPy write it.

use crate::arith::parse_integer;

const NO_INTEGER: &str =
    "is not an integer: write whole numbers or single letters, with no heading and one kind of separator";
const TOO_LARGE: &str = "is past 64 bits: use numbers from -2^63 to 2^63-1";

/// Returns the value of a field of data: an integer, or a single letter's place in the alphabet.
pub(super) fn integer_or_letter(field: &str) -> Result<i64, &'static str> {
    match field.as_bytes() {
        [letter] if letter.is_ascii_alphabetic() => Ok(i64::from(letter.to_ascii_lowercase() - b'a') + 1),
        _ => integer(field),
    }
}

/// Returns the integer, or the end of a sentence that says why the field is none.
pub(super) fn integer(field: &str) -> Result<i64, &'static str> {
    if let Ok(plain) = field.parse() {
        return Ok(plain);
    }
    // Typeset tables write a true minus sign.
    let field = field.replace('−', "-");
    let (sign, magnitude) =
        field.strip_prefix('-').map_or((1, field.strip_prefix('+').unwrap_or(&field)), |rest| (-1, rest));
    if let Some(value) = decimal(magnitude) {
        return i64::try_from(sign * value?).map_err(|_| TOO_LARGE);
    }
    if magnitude.split_once(['+', '-']).is_some_and(|(first, second)| are_digits(first) && are_digits(second)) {
        return Err("looks like a date or a range: write one integer");
    }
    i64::try_from(parse_integer(&field).map_err(|_| NO_INTEGER)?).map_err(|_| TOO_LARGE)
}

fn are_digits(text: &str) -> bool {
    text.bytes().all(|byte| byte.is_ascii_digit())
}

/// Reads a form such as `12.0` or `1.5e+03` exactly, without floats. It returns `None` for a text of any other form.
fn decimal(text: &str) -> Option<Result<i128, &'static str>> {
    let (mantissa, exponent) = text.split_once(['e', 'E']).unwrap_or((text, "0"));
    let (whole, fraction) = mantissa.split_once('.').unwrap_or((mantissa, ""));
    let (digits, exponent) = ([whole, fraction].concat(), exponent.parse::<i32>().ok()?);
    if digits.is_empty() || !are_digits(&digits) {
        return None;
    }
    let significant = digits.trim_end_matches('0');
    let zeros = i64::from(exponent) + whole.len() as i64 - significant.len() as i64;
    let scaled = |zeros: u32| significant.parse::<i128>().ok()?.checked_mul(10i128.checked_pow(zeros)?);
    Some(match u32::try_from(zeros) {
        _ if significant.is_empty() => Ok(0),
        Ok(zeros) => scaled(zeros).ok_or(TOO_LARGE),
        Err(_) => Err("is not a whole number: multiply the grid by a power of ten"),
    })
}
