//! Stores that are large, or busy.
