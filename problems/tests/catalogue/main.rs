//! The catalogue and its command line. The tests are one program, which is linked once.

mod bench;
mod black_white;
mod boards;
mod checkpoints;
mod choices;
mod command_line;
mod common;
mod inputs;
mod memory;
mod physics;
mod pictures;
mod placements;
mod published;
mod released;
mod resuming;
mod sequences;
mod shards;
mod user_files;
mod weights;
