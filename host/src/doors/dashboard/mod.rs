//! The dashboard: a page, embedded in the binary, and the API behind it.

use super::cli::Context;
use crate::failure::{Kind, Result};

/// The flags of `mymem dashboard`.
#[derive(clap::Args)]
pub struct Options {}

pub fn run(_: &Context, _: Options) -> Result<()> {
    Err(Kind::Failed.because("the dashboard is not built yet"))
}
