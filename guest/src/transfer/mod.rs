//! Export and import as JSON Lines. `docs/import.md` gives the format.

mod export;
mod fields;
mod foreign;
mod handoff;
mod import;
mod messages;
mod notes;

pub use export::export;
pub use handoff::unpack_handoff;
pub use import::import;
pub use messages::import_messages;
pub use notes::unpack_notes;
