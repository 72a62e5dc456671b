//! Reads dates in English and Chinese.

mod period;
mod relative;
mod resolve;
mod tokens;

pub use period::{days_meant, days_said, named_days};
pub use resolve::{coming_weekday, counted_day, resolve_dates};
