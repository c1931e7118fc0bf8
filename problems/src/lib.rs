//! The catalogue of rowsweep.
