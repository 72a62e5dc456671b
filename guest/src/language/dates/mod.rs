//! Reads dates in English and Chinese.

mod clock;
mod mentions;
mod occasions;
mod period;
mod relative;
mod resolve;
mod tokens;
mod written;

pub use occasions::{
    days_ahead, is_appointment, names_this_week, occasions_anywhere, occasions_of, reschedules, subject_of_plan,
};
pub use period::{days_meant, days_said, named_days};
pub use resolve::{coming_weekday, counted_day, resolve_dates};
pub use written::{only_tells_time, written_date, written_time};
