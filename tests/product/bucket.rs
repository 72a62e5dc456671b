//! A real S3 server of a test's own, on loopback, with keys: SeaweedFS.

use crate::harness::eventually;
use rusty_s3::{Credentials, S3Action, UrlStyle};
use serde_json::{Value, json};
use std::io::Write;
use std::net::TcpListener;
use std::process::{Child, Command, Stdio};
use std::time::Duration;

pub const SECRET: &str = "s3cret-plover";
const KEY_ID: &str = "mymem-tests";
const NAME: &str = "memories";
const PORTS: [&str; 8] = [
    "s3.port",
    "s3.port.grpc",
    "master.port",
    "master.port.grpc",
    "volume.port",
    "volume.port.grpc",
    "filer.port",
    "filer.port.grpc",
];

pub struct Bucket {
    server: Child,
    endpoint: String,
    _folder: tempfile::TempDir,
}

impl Bucket {
    /// None if this machine has no SeaweedFS.
    pub fn start() -> Option<Self> {
        let Some(program) = std::env::var_os("MYMEM_TEST_WEED") else {
            assert!(std::env::var_os("CI").is_none(), "MYMEM_TEST_WEED must name SeaweedFS's program");
            // Past the test runner's capture.
            std::io::stderr()
                .write_all(b"SKIPPED the S3 test: MYMEM_TEST_WEED is not set; `./x test` sets it\n")
                .unwrap();
            return None;
        };
        let folder = tempfile::tempdir().unwrap();
        let user =
            json!({"name": "tests", "credentials": [{"accessKey": KEY_ID, "secretKey": SECRET}], "actions": ["Admin"]});
        std::fs::write(folder.path().join("keys.json"), json!({"identities": [user]}).to_string()).unwrap();
        let ports =
            PORTS.map(|_| TcpListener::bind("127.0.0.1:0").unwrap()).map(|free| free.local_addr().unwrap().port());
        let server = Command::new(program)
            .args(
                "server -dir=. -ip=127.0.0.1 -ip.bind=127.0.0.1 -master.peers=none -master.telemetry=false".split(' '),
            )
            .args("-s3 -s3.config=keys.json -s3.port.iceberg=0 -master.volumeSizeLimitMB=16".split(' '))
            .args("-volume.max=32 -volume.minFreeSpace=0".split(' '))
            .args(PORTS.iter().zip(ports).map(|(flag, port)| format!("-{flag}={port}")))
            .current_dir(&folder)
            .stdout(Stdio::null())
            .stderr(Stdio::null())
            .spawn()
            .unwrap();
        let bucket = Self { server, endpoint: format!("http://127.0.0.1:{}", ports[0]), _folder: folder };
        let (client, keys) = bucket.client();
        eventually("the bucket", || bucket.send("PUT", client.create_bucket(&keys).sign(HOUR).as_str()).is_some());
        Some(bucket)
    }

    /// The `archive.s3` section of a config.
    pub fn section(&self) -> Value {
        json!({"bucket": NAME, "endpoint": self.endpoint, "prefix": "/old ones/旧", "accessKeyId": KEY_ID, "secretAccessKey": SECRET})
    }

    pub fn objects(&self) -> Vec<Vec<u8>> {
        let (client, keys) = self.client();
        let listing = self.send("GET", client.list_objects_v2(Some(&keys)).sign(HOUR).as_str()).unwrap();
        let listing = rusty_s3::actions::ListObjectsV2::parse_response(std::str::from_utf8(&listing).unwrap()).unwrap();
        let get = |key: &str| self.send("GET", client.get_object(Some(&keys), key).sign(HOUR).as_str()).unwrap();
        listing.contents.iter().map(|object| get(&object.key)).collect()
    }

    /// `STOP` makes it hang, and `CONT` lets it go on.
    pub fn signal(&self, name: &str) {
        let kill = format!("kill -{name} {}", self.server.id());
        assert!(Command::new("sh").args(["-c", &kill]).status().unwrap().success());
    }

    fn client(&self) -> (rusty_s3::Bucket, Credentials) {
        let bucket = rusty_s3::Bucket::new(self.endpoint.parse().unwrap(), UrlStyle::Path, NAME, "us-east-1");
        (bucket.unwrap(), Credentials::new(KEY_ID, SECRET))
    }

    fn send(&self, method: &str, url: &str) -> Option<Vec<u8>> {
        let agent = mymem_models::http::agent(&url.parse().unwrap()).unwrap();
        let response = agent.run(ureq::http::Request::builder().method(method).uri(url).body(&[][..]).unwrap()).ok()?;
        response.status().is_success().then(|| response.into_body().read_to_vec().unwrap())
    }
}

const HOUR: Duration = Duration::from_secs(3600);

impl Drop for Bucket {
    fn drop(&mut self) {
        let _ = self.server.kill();
        let _ = self.server.wait();
    }
}
