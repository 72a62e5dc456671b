//! Resumable, verified downloads into the Hugging Face cache.
//!
//! The `hf-hub` crate, as of 1.0.0, cannot do this job. It truncates a partial file where it should resume, it does
//! not compare an HTTP download with its SHA-256, and it reads neither `HF_HUB_OFFLINE` nor `HF_HUB_DOWNLOAD_TIMEOUT`.

use std::fs::{self, File, OpenOptions};
use std::io::{self, Read, Write};
use std::path::{Path, PathBuf};
use std::time::Duration;

use ring::digest;
use ureq::http::{Response, Uri};
use ureq::{Agent, Body, RequestBuilder};

use super::cache::{Cache, MAIN, hugging_face_home, is_plain_name, split_revision, variable};
use super::files::{OPTIONAL_FILES, REQUIRED_FILES, hexadecimal};
use super::shape::Shape;
use crate::http;

const MAX_ATTEMPTS: u32 = 4;
const MAX_REDIRECTS: u32 = 5;
const BUFFER_BYTES: usize = 1 << 18;

/// Where models come from and go to.
pub struct Hub {
    /// The address of the Hub or of a mirror.
    pub endpoint: String,
    /// For gated and private repositories.
    pub token: Option<String>,
    /// Whether the network is off limits.
    pub offline: bool,
    /// How long the server may stay silent.
    pub timeout: Duration,
    /// Where the files go.
    pub cache: Cache,
}

/// How far the download of one file has come.
pub struct Progress<'a> {
    /// The file's path in its repository.
    pub file: &'a str,
    /// Bytes on disk, including those of an earlier attempt.
    pub done: u64,
    /// The file's size.
    pub total: u64,
}

/// One file of a repository, as the Hub describes it.
struct Remote<'a> {
    file: &'a str,
    url: String,
    commit: String,
    blob: String,
    size: u64,
}

impl Hub {
    /// The Hub that the standard environment variables describe.
    pub fn from_environment() -> Self {
        let token_file = variable("HF_TOKEN_PATH").map_or_else(|| hugging_face_home().join("token"), PathBuf::from);
        let seconds = variable("HF_HUB_DOWNLOAD_TIMEOUT").and_then(|text| text.parse::<u32>().ok());
        Self {
            endpoint: variable("HF_ENDPOINT").unwrap_or("https://huggingface.co".into()),
            token: variable("HF_TOKEN")
                .or_else(|| fs::read_to_string(token_file).ok())
                .map(|token| token.trim().to_owned()),
            offline: variable("HF_HUB_OFFLINE")
                .is_some_and(|text| ["1", "on", "yes", "true"].contains(&&*text.to_lowercase())),
            timeout: Duration::from_secs(seconds.unwrap_or(30).into()),
            cache: Cache::from_environment(),
        }
    }

    /// Downloads what the cache lacks of a model, and returns its folder. A model that is pinned stays at its
    /// commit, since newer weights would not match the vectors already stored.
    ///
    /// # Errors
    /// Names the file and the cause. What was downloaded stays, and the next call goes on from there.
    pub fn pull(&self, model: &str, progress: &mut dyn FnMut(Progress)) -> Result<PathBuf, String> {
        if !Cache::is_repository(model) || self.is_complete(model) {
            return self.cache.locate(model);
        }
        if self.offline {
            return self
                .cache
                .locate(model)
                .map_err(|_| format!("{model} is not downloaded, and HF_HUB_OFFLINE is set"));
        }
        let endpoint = self.endpoint.parse::<Uri>().ok().filter(|url| url.scheme().is_some());
        let agent = http::agent(&endpoint.ok_or("HF_ENDPOINT must be a URL")?)?;
        let (repository, _) = split_revision(model);
        let mut commit = self.cache.pinned_commit(model);
        // Some mirrors serve only the branch, so a commit is asked for only once the branch has moved past it.
        let mut revision = "main".to_owned();
        for file in REQUIRED_FILES.into_iter().chain(OPTIONAL_FILES) {
            let context = |cause: String| format!("cannot download {file} of {model} from {}: {cause}", self.endpoint);
            let mut found = self.describe(&agent, repository, &revision, file).map_err(context)?;
            let has_moved = |commit: &&String| found.as_ref().is_some_and(|remote| remote.commit != **commit);
            if let Some(pinned) = commit.as_ref().filter(has_moved) {
                revision.clone_from(pinned);
                found = self.describe(&agent, repository, &revision, file).map_err(context)?;
            }
            let Some(remote) = found else {
                if REQUIRED_FILES.contains(&file) {
                    return Err(context(format!("there is no such repository or file at the revision {revision}")));
                }
                write(&self.absent_files(repository, commit.as_deref().unwrap_or_default()).join(file), "")?;
                continue;
            };
            if *commit.get_or_insert_with(|| remote.commit.clone()) != remote.commit {
                return Err(context(format!("the server does not have the commit {revision}")));
            }
            let path = self.fetch(&agent, repository, &remote, progress).map_err(|error| context(error.to_string()))?;
            if file == "config.json" {
                Shape::read(&path).map_err(|cause| format!("{model}: {cause}"))?;
            }
        }
        let commit = commit.unwrap_or_default();
        if revision == "main" {
            let written = self.cache.write_new_ref(repository, MAIN, &commit);
            written.map_err(|error| format!("cannot write to {}: {error}", self.cache.0.display()))?;
        }
        self.cache.locate(&format!("{repository}@{commit}"))
    }

    fn is_complete(&self, model: &str) -> bool {
        let Ok(folder) = self.cache.locate(model) else { return false };
        let commit = folder.file_name().unwrap_or_default().to_string_lossy();
        let absent = self.absent_files(split_revision(model).0, &commit);
        OPTIONAL_FILES.iter().all(|file| folder.join(file).exists() || absent.join(file).exists())
    }

    /// Where the cache notes the files that a commit does not have.
    fn absent_files(&self, repository: &str, commit: &str) -> PathBuf {
        self.cache.repository(repository).join(".no_exist").join(commit)
    }

    /// Asks for a file's metadata with a HEAD request. `None` if the revision has no such file.
    fn describe<'a>(
        &self,
        agent: &Agent,
        model: &str,
        revision: &str,
        file: &'a str,
    ) -> Result<Option<Remote<'a>>, String> {
        let endpoint = self.endpoint.trim_end_matches('/');
        let mut url = format!("{endpoint}/{model}/resolve/{revision}/{file}");
        for _ in 0..MAX_REDIRECTS {
            let request = self.prepare(agent.head(&url)).config().max_redirects(0).build();
            let response = request.call().map_err(|error| http::cause(&error, agent))?;
            let header = |name: &str| response.headers().get(name)?.to_str().ok();
            match (response.status().as_u16(), header("location")) {
                (404, _) => return Ok(None),
                (status @ (401 | 403), _) => {
                    return Err(format!("HTTP {status}; check the name, and set HF_TOKEN if the model is gated"));
                }
                (status @ 400.., _) => return Err(format!("HTTP {status}")),
                // A renamed repository or a small file. A redirect to a CDN already holds the description.
                (300.., Some(path)) if path.starts_with('/') => url = format!("{endpoint}{path}"),
                _ => {
                    let etag = header("x-linked-etag")
                        .or(header("etag"))
                        .map(|tag| tag.trim_start_matches("W/").trim_matches('"'));
                    let size = header("x-linked-size").or(header("content-length")).and_then(|size| size.parse().ok());
                    return match (header("x-repo-commit"), etag, size) {
                        (Some(commit), Some(blob), Some(size)) if is_plain_name(commit) && is_plain_name(blob) => {
                            Ok(Some(Remote { file, url, commit: commit.into(), blob: blob.into(), size }))
                        }
                        _ => Err("the server does not answer like the Hugging Face Hub".into()),
                    };
                }
            }
        }
        Err("too many redirects".into())
    }

    /// Puts one file into its snapshot, and returns its path there.
    fn fetch(
        &self,
        agent: &Agent,
        model: &str,
        remote: &Remote,
        progress: &mut dyn FnMut(Progress),
    ) -> io::Result<PathBuf> {
        let root = self.cache.repository(model);
        let blob = root.join("blobs").join(&remote.blob);
        let link = root.join("snapshots").join(&remote.commit).join(remote.file);
        let lock_path = self.cache.lock_file(model, &remote.blob);
        for path in [&blob, &link, &lock_path] {
            create_parent(path)?;
        }
        let lock = File::create(lock_path)?;
        lock.lock()?;
        if link.exists() {
            return Ok(link);
        }
        if !blob.exists() {
            self.download(agent, remote, &blob, progress)?;
        }
        if link.is_symlink() {
            fs::remove_file(&link)?;
        }
        #[cfg(unix)]
        std::os::unix::fs::symlink(
            format!("{}blobs/{}", "../".repeat(remote.file.split('/').count() + 1), remote.blob),
            &link,
        )?;
        #[cfg(not(unix))]
        fs::hard_link(&blob, &link)?;
        Ok(link)
    }

    /// Downloads beside the blob's path, and moves the file there once it is verified.
    fn download(
        &self,
        agent: &Agent,
        remote: &Remote,
        blob: &Path,
        progress: &mut dyn FnMut(Progress),
    ) -> io::Result<()> {
        let partial = blob.with_added_extension("incomplete");
        let mut attempt = 1;
        while let Err(error) = self.append(agent, remote, &partial, progress) {
            if attempt == MAX_ATTEMPTS {
                return Err(error);
            }
            attempt += 1;
        }
        if !is_intact(&partial, remote)? {
            fs::remove_file(&partial)?;
            return Err(io::Error::other("its checksum is wrong; run the command again"));
        }
        fs::rename(partial, blob)
    }

    /// Resumes a partial file with an HTTP range request.
    fn append(
        &self,
        agent: &Agent,
        remote: &Remote,
        partial: &Path,
        progress: &mut dyn FnMut(Progress),
    ) -> io::Result<()> {
        let mut output = OpenOptions::new().create(true).append(true).open(partial)?;
        let mut done = output.metadata()?.len();
        if done >= remote.size {
            return Ok(());
        }
        let mut request = self.prepare(agent.get(&remote.url));
        if done > 0 {
            request = request.header("range", format!("bytes={done}-"));
        }
        let mut response: Response<Body> =
            request.call().map_err(|error| io::Error::other(http::cause(&error, agent)))?;
        match response.status().as_u16() {
            206 => {}
            200 => {
                output.set_len(0)?;
                done = 0;
            }
            status => return Err(io::Error::other(format!("HTTP {status}"))),
        }
        let mut body = response.body_mut().as_reader();
        let mut buffer = vec![0; BUFFER_BYTES];
        while done < remote.size {
            let count = body.read(&mut buffer)?;
            if count == 0 {
                return Err(io::Error::other("the connection closed early"));
            }
            output.write_all(&buffer[..count])?;
            done += count as u64;
            progress(Progress { file: remote.file, done, total: remote.size });
        }
        output.sync_all()
    }

    fn prepare<B>(&self, request: RequestBuilder<B>) -> RequestBuilder<B> {
        let request = request.config().timeout_connect(Some(self.timeout)).timeout_per_read(Some(self.timeout)).build();
        match &self.token {
            Some(token) => request.header("authorization", format!("Bearer {token}")),
            None => request,
        }
    }
}

/// The Hub names large files by their SHA-256. Small ones are checked by size, and parsed when loaded.
fn is_intact(path: &Path, remote: &Remote) -> io::Result<bool> {
    let mut file = File::open(path)?;
    if remote.blob.len() != 64 {
        return Ok(file.metadata()?.len() == remote.size);
    }
    let mut hash = digest::Context::new(&digest::SHA256);
    let mut buffer = vec![0; BUFFER_BYTES];
    while let count @ 1.. = file.read(&mut buffer)? {
        hash.update(&buffer[..count]);
    }
    Ok(hexadecimal(hash.finish().as_ref()) == remote.blob)
}

fn create_parent(path: &Path) -> io::Result<()> {
    path.parent().map_or(Ok(()), fs::create_dir_all)
}

fn write(path: &Path, text: &str) -> Result<(), String> {
    create_parent(path)
        .and_then(|()| fs::write(path, text))
        .map_err(|error| format!("cannot write {}: {error}", path.display()))
}
