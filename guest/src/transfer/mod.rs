//! Export and import as JSON Lines. `docs/import.md` gives the format.

mod export;
mod fields;
mod foreign;
mod graph;
mod handoff;
mod import;
mod line;
mod mem0;
mod messages;
mod openclaw;
mod revise;

pub use export::export;
pub use handoff::unpack_handoff;
pub use import::{import, show_sample};
pub use line::line_id;
pub use messages::import_messages;
