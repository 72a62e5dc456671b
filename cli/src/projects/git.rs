//! Asks git about a folder. Only commands that read are run, and none that reaches the network.

use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};

/// How many of a file's latest commits are read.
const MAX_COMMITS: &str = "--max-count=500";

pub struct Checkout {
    /// The top of this working tree.
    pub root: PathBuf,
    /// The top of the main working tree, which all worktrees of a repository have in common.
    pub main: PathBuf,
    /// The URL of `origin`, or else of the first remote. It may hold credentials.
    pub remote: Option<String>,
}

/// None outside git, and where git is not installed.
pub fn checkout(folder: &Path) -> Option<Checkout> {
    let paths = run(folder, &["rev-parse", "--show-toplevel", "--git-common-dir"])?;
    let (root, common) = paths.trim_end_matches('\n').split_once('\n')?;
    let common = folder.join(common).canonicalize().ok()?;
    let main = if common.ends_with(".git") { common.parent()?.to_owned() } else { common };
    let remotes = run(folder, &["remote", "--verbose"]).unwrap_or_default();
    let urls: Vec<_> = remotes.lines().filter_map(|line| line.rsplit_once(" (fetch)")?.0.split_once('\t')).collect();
    let remote = urls.iter().find(|(name, _)| *name == "origin").or(urls.first()).map(|(_, url)| (*url).to_owned());
    Some(Checkout { root: Path::new(root).canonicalize().ok()?, main, remote })
}

/// Every line that the commits up to `HEAD` have put in a file. Lines that were not together are a blank line apart.
pub fn lines_ever_in(root: &Path, file: &str) -> String {
    let options = ["log", "--patch", "--unified=0", "--format=", "--full-history", "--no-color", "--no-show-signature"];
    let plain = ["--no-ext-diff", "--no-textconv", "--root", MAX_COMMITS, "HEAD", "--", file];
    let log = run(root, &[&options[..], &plain].concat()).unwrap_or_default();
    let added =
        log.lines().map(|line| line.strip_prefix('+').filter(|_| !line.starts_with("+++ ")).unwrap_or_default());
    added.collect::<Vec<_>>().join("\n")
}

fn run(folder: &Path, arguments: &[&str]) -> Option<String> {
    let mut git = Command::new("git");
    git.arg("-C").arg(folder).args(arguments).stdin(Stdio::null()).stderr(Stdio::null());
    // Inside one of git's own hooks, these name another repository.
    for variable in ["GIT_DIR", "GIT_WORK_TREE", "GIT_COMMON_DIR"] {
        git.env_remove(variable);
    }
    // A home folder that is a dotfiles repository would make one project of every folder in it.
    git.envs(std::env::home_dir().map(|home| ("GIT_CEILING_DIRECTORIES", home)));
    // A partial clone would fetch the contents that it lacks.
    git.env("GIT_NO_LAZY_FETCH", "1");
    let output = git.output().ok().filter(|output| output.status.success())?;
    Some(String::from_utf8_lossy(&output.stdout).into_owned())
}
