//! `mymem mmr`: handoffs as files.

use super::{Context, input};
use crate::failure::{Failure, Kind, Result};
use clap::Subcommand;
use serde_json::{Value, json};
use std::io::IsTerminal;
use std::path::{Path, PathBuf};
use std::process::ExitCode;

#[derive(Subcommand)]
pub enum Mmr {
    /// Write out the latest handoff. With content, that is first added as a new one
    Write {
        /// A file, or a folder in which it is named by its hash [default: standard output]
        file: Option<PathBuf>,
        /// Such as garden.irrigation.v2
        #[arg(long)]
        name: Option<String>,
        /// One thing that is settled; repeat for more
        #[arg(long)]
        insight: Vec<String>,
        /// One value, as '$object.property=value'; repeat for more
        #[arg(long)]
        state: Vec<String>,
        /// One thing that is left to do; repeat for more
        #[arg(long)]
        open_loop: Vec<String>,
        /// A file to include byte for byte; repeat for more
        #[arg(long, value_name = "FILE")]
        code: Vec<PathBuf>,
    },
    /// Print a handoff
    Read {
        /// A file, - for standard input, or the hash of a stored handoff
        file: PathBuf,
        /// Hand it to this agent's next conversation
        #[arg(long)]
        resume: bool,
    },
    /// Check the checksums of some files, and that they form one chain
    Verify {
        /// In any order [default: this agent's stored handoffs]
        files: Vec<PathBuf>,
    },
}

impl Mmr {
    pub fn run(self, context: &Context) -> Result<ExitCode> {
        match self {
            Self::Write { file, name, insight, state, open_loop, code } => {
                let code = code.iter().map(|path| input::byte_for_byte(path)).collect::<Result<Vec<_>>>()?;
                let args =
                    json!({"name": name, "insights": insight, "state": state, "openLoops": open_loop, "code": code});
                write(context, context.call("mmr.write", args)?, file)
            }
            Self::Read { file, resume } => {
                let hash =
                    file.to_str().filter(|name| !file.exists() && name.bytes().all(|byte| byte.is_ascii_hexdigit()));
                let text = hash.is_none().then(|| input::verbatim(&file)).transpose()?;
                let handoff = context.call("mmr.read", json!({"text": text, "hash": hash, "resume": resume}));
                let handoff = handoff.map_err(|failure| of_content(failure, &format!("{}: ", file.display())))?;
                if handoff["integrity"] != "verified" {
                    crate::warn(format!(
                        "its checksum does not vouch for it: {}",
                        handoff["integrity"].as_str().unwrap_or_default()
                    ));
                }
                print(context, &handoff, true);
                Ok(ExitCode::SUCCESS)
            }
            Self::Verify { files } => {
                let named =
                    |path: &PathBuf| Ok(json!({"name": path.display().to_string(), "text": input::verbatim(path)?}));
                let files = files.iter().map(named).collect::<Result<Vec<_>>>()?;
                context.run("mmr.verify", json!({"files": files})).map_err(|failure| of_content(failure, ""))
            }
        }
    }
}

/// A wrong file is a failure, not wrong usage.
fn of_content(failure: Failure, prefix: &str) -> Failure {
    if failure.kind == Kind::Invalid { Kind::Failed.because(format!("{prefix}{failure}")) } else { failure }
}

/// Without `escapes` the text is exact, so that its checksum holds.
fn print(context: &Context, handoff: &Value, escapes: bool) {
    warn_of(handoff);
    let text = handoff["text"].as_str().unwrap_or_default().trim_end();
    context.print(handoff, &if escapes { mymem_escape::for_person(text) } else { text.to_owned() });
}

fn warn_of(handoff: &Value) {
    handoff["warnings"].as_array().into_iter().flatten().filter_map(Value::as_str).for_each(crate::warn);
}

fn write(context: &Context, mut handoff: Value, target: Option<PathBuf>) -> Result<ExitCode> {
    let Some(target) = target.filter(|target| target != Path::new("-")) else {
        print(context, &handoff, std::io::stdout().is_terminal());
        return Ok(ExitCode::SUCCESS);
    };
    warn_of(&handoff);
    let [text, hash] = ["text", "hash"].map(|key| handoff[key].as_str().unwrap_or_default().to_owned());
    let path = if target.is_dir() { target.join(format!("{hash}.mmr")) } else { target };
    mymem_files::write_private(&path, text.as_bytes())
        .map_err(|error| Kind::Failed.because(format!("cannot write {}: {error}", path.display())))?;
    handoff["file"] = path.display().to_string().into();
    context.print(&handoff, &format!("Wrote {}.", path.display()));
    Ok(ExitCode::SUCCESS)
}
