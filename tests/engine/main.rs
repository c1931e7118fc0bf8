//! The engine against brute force, through its public interface. The tests are one program, which is linked once.

mod boards;
mod common;
mod connected;
mod exact;
mod files;
mod frontier;
mod grades;
mod long;
mod look;
mod masks;
mod plugins;
mod polynomial;
mod random_expressions;
mod random_rules;
mod ranges;
mod ranked;
mod symmetry;
mod template;
mod terms;
mod walkthrough;
mod weights;
mod wholes;
