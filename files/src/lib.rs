//! File plumbing that the host's crates share: atomic writes of private files, and bytes as text.

mod private;
mod text;

pub use private::{
    create_private_folder, draft_of, is_draft, remove_drafts, sync_parent_folder, touch_private, wait_for_lock,
    write_private,
};
pub use text::{Decoded, NotUtf8, decode, decode_lossy, decode_verbatim, read_up_to};
