//! Export and import as JSON Lines. `docs/storage.md` gives the format.

mod export;
mod import;

pub use export::export;
pub use import::import;
