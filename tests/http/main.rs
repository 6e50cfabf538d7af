//! The contract, tested over HTTP against the real binary. `harness` says how.

mod harness;

mod access;
mod analysis;
mod bots;
mod clocks;
mod cluster;
mod corrections;
mod errors;
mod exporting;
mod fixtures;
mod hostile;
mod import_files;
mod importing;
mod limits;
mod listing;
mod model;
mod offers;
mod openapi;
mod playing;
mod positions;
mod races;
mod retries;
mod reviews;
mod rulings;
mod running;
mod searching;
mod seats;
mod slips;
mod streams;
mod terminal;
mod text;
mod waiting;
