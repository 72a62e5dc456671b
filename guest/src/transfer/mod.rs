//! Export and import as JSON Lines. `docs/import.md` gives the format.

mod export;
mod fields;
mod foreign;
mod import;

pub use export::export;
pub use import::import;
