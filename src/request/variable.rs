//! The variables N and M of a sequence, and the polynomials in them that may stand for a side, a parameter or a grade.

use std::fmt;
use std::iter::Peekable;
use std::str::Chars;

use dashu_int::IBig;
use dashu_int::ops::{BitTest, UnsignedAbs};
use dashu_ratio::RBig;
use itertools::Itertools;

use super::input::Input;
use crate::arith::bivariate::{Bivariate, M, N};
use crate::arith::parse_integer;
use crate::error::{Error, ErrorKind, Result};

/// The limits on a polynomial: its degree in a variable, the depth of its brackets, and the binary digits of a number in it.
const MOST_DEGREE: usize = 16;
const MOST_DEPTH: usize = 16;
const MOST_BITS: usize = 7_000_000;

/// The values of M and N.
pub type Indices = [IBig; 2];

/// The number of a term, and its indices.
pub type NumberedTerm = (IBig, Indices);

/// An integer that may depend on the variables.
#[derive(Debug, Clone)]
pub(super) struct Varying {
    pub(super) polynomial: Bivariate,
    text: String,
}

impl Varying {
    /// Whether an input names a variable.
    pub(super) fn is_in(input: &Input) -> bool {
        matches!(input, Input::Text(text) if text.contains(['N', 'M']))
    }

    /// Reads an integer, or a polynomial such as `2N+1`, `N^2` or `N(N+1)/2`.
    pub(super) fn read(input: &Input) -> Result<Self> {
        let text = input.to_string();
        if !Self::is_in(input) && !text.starts_with('(') {
            return Ok(Self { polynomial: Bivariate::constant(input.integer()?), text });
        }
        let bare: String = text.split_whitespace().collect();
        let mut reader = PolynomialReader { marks: bare.chars().peekable(), text: &text };
        let polynomial = reader.sum(0)?;
        if reader.marks.peek().is_some() {
            Err(reader.malformed())
        } else {
            Ok(Self { polynomial, text: text.clone() })
        }
    }

    pub(super) fn has(&self, variable: usize) -> bool {
        self.polynomial.degree(variable) > 0
    }

    /// Whether it is N itself.
    pub(super) fn is_n(&self) -> bool {
        self.polynomial == Bivariate::variable(N)
    }

    pub(super) fn at(&self, indices: &Indices) -> Result<IBig> {
        if [M, N].into_iter().any(|variable| self.polynomial.degree(variable) * indices[variable].bit_len() > MOST_BITS)
        {
            return Err(too_long(&self.text));
        }
        let value = self.polynomial.at(indices);
        if value.is_int() {
            return Ok(value.into_parts().0);
        }
        Err(Error::bad_input(format!(
            "`{:.60}` is {value} {}, which is no integer: give the range a step, as in N=2..20:2",
            self.text,
            self.when(indices)
        )))
    }

    /// Names the values of its variables, for a message.
    pub(super) fn when(&self, indices: &Indices) -> String {
        let named = [(M, "M"), (N, "N")].into_iter().filter(|&(variable, _)| self.has(variable));
        format!("at {:.60}", named.map(|(variable, name)| format!("{name}={}", indices[variable])).join(", "))
    }
}

/// It is the same for all spellings of a polynomial. Checkpoints hold it.
impl fmt::Display for Varying {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let terms = self.polynomial.terms().map(|(powers, value)| {
            let variables = "M".repeat(powers[M]) + &"N".repeat(powers[N]);
            if value.is_one() && !variables.is_empty() { variables } else { format!("{value}{variables}") }
        });
        f.write_str(&terms.into_iter().join("+"))
    }
}

fn too_long(text: &str) -> Error {
    Error::too_large(format!(
        "`{text:.60}` has a degree above {MOST_DEGREE}, or millions of digits: give a smaller polynomial"
    ))
}

/// A parser by recursive descent.
struct PolynomialReader<'a> {
    marks: Peekable<Chars<'a>>,
    text: &'a str,
}

impl PolynomialReader<'_> {
    fn malformed(&self) -> Error {
        Error::bad_input(format!("`{:.60}` is not a polynomial in N: write it like 2N+1, N^2 or N(N+1)/2", self.text))
    }

    fn takes(&mut self, mark: char) -> bool {
        self.marks.next_if_eq(&mark).is_some()
    }

    fn sum(&mut self, depth: usize) -> Result<Bivariate> {
        let (mut sum, mut sign) = (Bivariate::default(), if self.takes('-') { -1 } else { 1 });
        loop {
            sum = &sum + &(&self.product(depth)? * &Bivariate::constant(sign));
            match self.marks.next_if(|mark| "+-".contains(*mark)) {
                Some(mark) => sign = if mark == '-' { -1 } else { 1 },
                None => return Ok(sum),
            }
        }
    }

    fn product(&mut self, depth: usize) -> Result<Bivariate> {
        let mut product = self.power(depth)?;
        loop {
            let factor = if self.takes('/') {
                let divisor = self.power(depth)?.to_constant().filter(|divisor| !divisor.is_zero());
                Bivariate::constant(RBig::ONE / divisor.ok_or_else(|| self.malformed())?)
            } else if self.takes('*') || self.marks.peek().is_some_and(|mark| "MN(".contains(*mark)) {
                self.power(depth)?
            } else {
                return Ok(product);
            };
            product = self.checked(&product * &factor)?;
        }
    }

    fn power(&mut self, depth: usize) -> Result<Bivariate> {
        let base = match self.marks.next_if(|mark| "MN(".contains(*mark)) {
            Some('M') => Bivariate::variable(M),
            Some('N') => Bivariate::variable(N),
            Some(_) if depth < MOST_DEPTH => {
                let inner = self.sum(depth + 1)?;
                self.takes(')').then_some(inner).ok_or_else(|| self.malformed())?
            }
            Some(_) => return Err(self.malformed()),
            None => return self.integer("0123456789_e^").map(Bivariate::constant),
        };
        if !self.takes('^') {
            return Ok(base);
        }
        let exponent = usize::try_from(self.integer("0123456789")?).ok().filter(|&exponent| exponent <= MOST_DEGREE);
        (0..exponent.ok_or_else(|| too_long(self.text))?)
            .try_fold(Bivariate::constant(1), |power, _| self.checked(&power * &base))
    }

    fn integer(&mut self, marks: &str) -> Result<IBig> {
        let digits: String = self.marks.peeking_take_while(|mark| marks.contains(*mark)).collect();
        parse_integer(&digits)
            .map_err(|error| if error.kind() == ErrorKind::BadInput { self.malformed() } else { error })
    }

    fn checked(&self, polynomial: Bivariate) -> Result<Bivariate> {
        let bits = |value: &RBig| value.numerator().unsigned_abs().bit_len() + value.denominator().bit_len();
        let is_small = polynomial.degree(M).max(polynomial.degree(N)) <= MOST_DEGREE
            && polynomial.terms().map(|(_, value)| bits(value)).sum::<usize>() <= MOST_BITS;
        if is_small { Ok(polynomial) } else { Err(too_long(self.text)) }
    }
}

#[test]
fn reads_polynomials_as_they_are_written_by_hand() {
    let at = |text| Varying::read(&Input::text(text)).and_then(|read| read.at(&[2.into(), 5.into()]));
    let forms = [
        ("N", 5),
        ("2N+1", 11),
        ("2N^2", 50),
        ("-N+10^2", 95),
        ("N(N+1)/2", 15),
        ("(N-M)^3", 27),
        ("1e3 * MN", 10_000),
        ("7", 7),
    ];
    forms.into_iter().for_each(|(text, value)| assert_eq!(at(text), Ok(value.into()), "{text}"));
    for text in ["2^N", "N^N", "N/0", "1/N", "N/2", "(N", "N)", "N+", "N2", "N^-1", "N^17", "N.txt", "Nn"] {
        assert!(at(text).is_err(), "{text}");
    }
}
