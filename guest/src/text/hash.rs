//! The hash behind terms, ids and record keys.

/// A hash that is part of the store format. It tells texts apart, and is no defence against an attacker.
pub fn hash(parts: &[&str]) -> u64 {
    parts.iter().fold(0, |seed, part| xxhash_rust::xxh3::xxh3_64_with_seed(part.as_bytes(), seed))
}
