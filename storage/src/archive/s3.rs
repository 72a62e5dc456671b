//! An archive in a bucket of S3, or of any server that speaks its protocol.

use super::{ObjectStore, Outcome, read_bounded};

use rusty_s3::actions::ListObjectsV2;
use rusty_s3::{Bucket, Credentials, S3Action};
use std::fmt;
use std::time::{Duration, Instant};
use ureq::Agent;
use ureq::http::{Method, Request, StatusCode};

/// Also covers a clock that is some minutes behind the server's.
const SIGNED_FOR: Duration = Duration::from_secs(15 * 60);
const ATTEMPTS: u32 = 3;
const FIRST_PAUSE: Duration = Duration::from_millis(100);

/// Each object has a key in a bucket. Requests are presigned with Signature Version 4.
pub struct S3 {
    /// The bucket, with its endpoint and region.
    pub bucket: Bucket,
    /// Empty, or ending in a slash.
    pub prefix: String,
    /// Or why this process does not hold them.
    pub credentials: Outcome<Credentials>,
    /// The HTTP client, with its proxy and certificates.
    pub agent: Agent,
    /// Puts a failure of that client in words that hold no URL, since a signed one is a secret.
    pub describe_error: fn(&ureq::Error, &Agent) -> String,
}

impl S3 {
    fn credentials(&self) -> Outcome<Option<&Credentials>> {
        self.credentials.as_ref().map(Some).map_err(Clone::clone)
    }

    fn key(&self, name: &str) -> String {
        format!("{}{name}", self.prefix)
    }

    /// The body of the response, or None if there is no such key. A server that is busy is asked again.
    fn send(&self, method: &Method, url: &str, body: &[u8], deadline: Instant) -> Outcome<Option<Vec<u8>>> {
        let mut attempt = 1;
        loop {
            let request = Request::builder().method(method).uri(url).body(body).map_err(|error| error.to_string())?;
            let time_left = deadline.saturating_duration_since(Instant::now());
            // A signature is for one host, so a redirect could only leak it.
            let request =
                self.agent.configure_request(request).timeout_global(Some(time_left)).max_redirects(0).build();
            let response = self.agent.run(request).map_err(|error| (self.describe_error)(&error, &self.agent))?;
            let status = response.status();
            let pause = FIRST_PAUSE * attempt * attempt;
            let body = read_bounded(response.into_body().into_reader())?;
            let is_busy = status.is_server_error() || status == StatusCode::TOO_MANY_REQUESTS;
            match element(&body, "Code").as_deref() {
                _ if status.is_success() => return Ok(Some(body)),
                Some("NoSuchKey") => return Ok(None),
                _ if is_busy && attempt < ATTEMPTS && pause < time_left => std::thread::sleep(pause),
                code => return Err(refusal(status, code)),
            }
            attempt += 1;
        }
    }
}

/// The rest of an error's document is left out, since it may repeat the signed request.
fn refusal(status: StatusCode, code: Option<&str>) -> String {
    let hint = match code.unwrap_or_default() {
        "NoSuchBucket" => "; create the bucket, or check archive.s3.bucket",
        "InvalidAccessKeyId" | "SignatureDoesNotMatch" | "ExpiredToken" => "; check the keys in archive.s3",
        "AccessDenied" => "; the keys must allow listing, getting, putting and deleting objects",
        "PermanentRedirect" | "AuthorizationQueryParametersError" => {
            "; check archive.s3.region and archive.s3.endpoint"
        }
        _ => "",
    };
    format!("HTTP {} {}{hint}", status.as_u16(), code.or(status.canonical_reason()).unwrap_or_default())
}

fn element(document: &[u8], name: &str) -> Option<String> {
    let opening = String::from_utf8_lossy(&document[..document.len().min(1000)]);
    let (text, _) = opening.split_once(&format!("<{name}>"))?.1.split_once('<')?;
    text.chars().all(|character| character.is_ascii_alphanumeric()).then(|| text.to_owned())
}

impl ObjectStore for S3 {
    fn get(&self, name: &str, deadline: Instant) -> Outcome<Option<Vec<u8>>> {
        let url = self.bucket.get_object(self.credentials()?, &self.key(name)).sign(SIGNED_FOR);
        self.send(&Method::GET, url.as_str(), &[], deadline)
    }

    fn put(&self, name: &str, content: &[u8], deadline: Instant) -> Outcome<()> {
        let url = self.bucket.put_object(self.credentials()?, &self.key(name)).sign(SIGNED_FOR);
        self.send(&Method::PUT, url.as_str(), content, deadline).map(drop)
    }

    fn delete(&self, name: &str, deadline: Instant) -> Outcome<()> {
        let url = self.bucket.delete_object(self.credentials()?, &self.key(name)).sign(SIGNED_FOR);
        self.send(&Method::DELETE, url.as_str(), &[], deadline).map(drop)
    }

    fn list(&self, folder: &str, deadline: Instant) -> Outcome<Vec<String>> {
        let mut names = Vec::new();
        let mut listing = self.bucket.list_objects_v2(self.credentials()?);
        listing.with_prefix(self.key(folder));
        loop {
            let body = self.send(&Method::GET, listing.sign(SIGNED_FOR).as_str(), &[], deadline)?.unwrap_or_default();
            let page = ListObjectsV2::parse_response(&String::from_utf8_lossy(&body))
                .map_err(|error| format!("its listing is not S3's: {error}"))?;
            names.extend(
                page.contents.iter().filter_map(|object| object.key.strip_prefix(&self.prefix)).map(String::from),
            );
            match page.next_continuation_token {
                Some(token) => listing.with_continuation_token(token),
                None => return Ok(names),
            }
        }
    }
}

impl fmt::Display for S3 {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(formatter, "{}{}", self.bucket.base_url(), self.prefix)
    }
}
