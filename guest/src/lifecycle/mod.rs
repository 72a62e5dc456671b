//! How memories age, and which of two came later.

mod order;
mod tiers;

pub use order::{DOUBTED, is_doubted, is_later};
pub use tiers::{IMPORTANT, OFTEN_USED, Tier, effective_importance, freshness, layer, tier_name};
