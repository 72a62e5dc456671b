//! The library, with the real component.

mod calls;
mod manifest;
