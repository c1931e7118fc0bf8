//! A number as a checkpoint holds it.

use dashu_int::ops::UnsignedAbs;
use dashu_int::{IBig, UBig};
use serde::{Deserialize, Serialize};

use super::Number;
use crate::arith::real::Real;
use crate::error::{Error, Result};

impl Number {
    /// Returns the number as a checkpoint holds it. Unless its question `is_weighted`, that is a natural number with the
    /// least significant byte first. Both forms are part of the format.
    pub(crate) fn to_bytes(&self, is_weighted: bool) -> Vec<u8> {
        let stored = match (self.parts(), self.magnitude().parts()) {
            (Some((natural, _)), _) if !is_weighted => return natural.unsigned_abs().to_le_bytes().into(),
            (Some((above, below)), _) => StoredNumber::Exact(format!("{above:x}"), format!("{below:x}")),
            (None, (mantissa, exponent)) => StoredNumber::Decimal(mantissa, exponent, self.relative_error().to_bits()),
        };
        serde_json::to_vec(&stored).expect("it holds only numbers and texts")
    }

    /// The inverse of [`Self::to_bytes`], for a number that is no negative decimal.
    pub(crate) fn from_bytes(bytes: &[u8], is_weighted: bool) -> Result<Self> {
        if !is_weighted {
            return Ok(UBig::from_le_bytes(bytes).into());
        }
        let number = serde_json::from_slice(bytes).ok().and_then(|stored| match stored {
            StoredNumber::Exact(above, below) => {
                let parts = IBig::from_str_radix(&above, 16).ok().zip(UBig::from_str_radix(&below, 16).ok());
                parts.map(|(above, below)| Self::in_lowest_terms(above, below))
            }
            StoredNumber::Decimal(mantissa, exponent, error) => {
                Some(Self::decimal(Real::new(mantissa, exponent), f64::from_bits(error)))
            }
        });
        number
            .ok_or_else(|| Error::bad_input("a number in the checkpoint is damaged: delete the folder to start again"))
    }
}

#[derive(Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
enum StoredNumber {
    /// The numerator and the denominator, in base 16.
    Exact(String, String),
    /// The parts of a [`Real`], and the bits of the error.
    Decimal(u128, i128, u64),
}
