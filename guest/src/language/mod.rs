//! Reads English and Chinese with no chat model: whose words they are, what they claim, and which dates they name.

pub mod bearing;
mod claim;
mod classify;
mod clean;
mod dates;
mod denial;
mod extracted;
mod forgetting;
mod lasting;
mod lifespan;
mod mixed;
mod off_record;
mod people;
mod private;
mod provenance;
mod quote;
pub mod reach;

pub mod statements;
pub mod talk;
mod values;
pub mod vital;

pub use claim::{Claim, Relation, tells_a_change};
pub use classify::{guess_category, is_standing};
pub use clean::{clean, is_automated, without_job_label};
pub use dates::{
    days_ahead, days_meant, days_said, named_days, names_this_week, occasions_anywhere, occasions_of, only_tells_time,
    reschedules, resolve_dates, subject_of_plan, written_date, written_time,
};
pub use denial::{denies, has_negation};
pub use extracted::Extracted;
pub use forgetting::{Subject, subject_to_forget};
pub use lifespan::expiry;
pub use off_record::{OffRecord, off_record, offers_to_save, split_after_request, topic_of_request};
pub use private::{PrivateSpans, without_private};
pub use provenance::split_by_provenance;
pub use quote::Quotable;
