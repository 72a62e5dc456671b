//! A real PostgreSQL server of a test's own, on loopback, with a password.

use std::fs;
use std::io::Write;
use std::net::TcpListener;
use std::os::unix::fs::{MetadataExt, PermissionsExt};
use std::os::unix::process::CommandExt;
use std::path::PathBuf;
use std::process::Command;

pub const PASSWORD: &str = "s3cret-heron";
/// PostgreSQL refuses to run as root.
const NOBODY: u32 = 65534;

pub struct Database {
    programs: PathBuf,
    folder: tempfile::TempDir,
    pub port: u16,
}

impl Database {
    /// None if this machine has no PostgreSQL.
    pub fn start() -> Option<Self> {
        let Some(programs) = std::env::var_os("MYMEM_TEST_POSTGRES") else {
            assert!(std::env::var_os("CI").is_none(), "MYMEM_TEST_POSTGRES must name the folder that holds initdb");
            // Past the test runner's capture.
            let notice = b"SKIPPED a PostgreSQL test: MYMEM_TEST_POSTGRES is not set; `./x test` sets it\n";
            std::io::stderr().write_all(notice).unwrap();
            return None;
        };
        let port = TcpListener::bind("127.0.0.1:0").unwrap().local_addr().unwrap().port();
        let server = Self { programs: programs.into(), folder: tempfile::tempdir().unwrap(), port };
        fs::set_permissions(server.folder.path(), fs::Permissions::from_mode(0o777)).unwrap();
        fs::write(server.path("password"), PASSWORD).unwrap();
        fs::set_permissions(server.path("password"), fs::Permissions::from_mode(0o644)).unwrap();
        server.run("initdb", "-D data -U mymem --pwfile password -A scram-sha-256 -E UTF8 --locale C --no-sync");
        server.configure(&format!("port = {port}\nlisten_addresses = '127.0.0.1'\nunix_socket_directories = ''"));
        // The tests stop the server, never the machine.
        server.configure("fsync = off\nshared_buffers = 16MB");
        server.resume();
        Some(server)
    }

    pub fn path(&self, name: &str) -> PathBuf {
        self.folder.path().join(name)
    }

    /// Makes an empty database, and gives its URL.
    pub fn create(&self, name: &str) -> String {
        self.sql("postgres", &format!("CREATE DATABASE \"{name}\""));
        self.url(name)
    }

    pub fn url(&self, name: &str) -> String {
        format!("postgres://mymem:{PASSWORD}@127.0.0.1:{}/{name}", self.port)
    }

    pub fn psql(&self, name: &str) -> Command {
        let mut psql = Command::new(self.programs.join("psql"));
        psql.args(["--no-psqlrc", "--quiet", "--no-align", "--tuples-only", &self.url(name)]);
        psql
    }

    #[track_caller]
    pub fn sql(&self, name: &str, statement: &str) -> String {
        succeed(self.psql(name).args(["--command", statement]))
    }

    /// Stops it as a crash would, with no checkpoint and no word to its clients.
    pub fn crash(&self) {
        self.run("pg_ctl", "-D data -m immediate stop");
    }

    pub fn resume(&self) {
        self.run("pg_ctl", "-D data -l log -t 120 start");
    }

    /// Restarts it with a certificate for 127.0.0.1, whose authority is in `ca.pem`. `other.pem` is another one.
    pub fn offer_tls(&self) {
        let request = "req -config openssl.cnf -newkey ec -pkeyopt ec_paramgen_curve:prime256v1 -nodes";
        let config = "[req]\ndistinguished_name = name\nx509_extensions = ca\n[name]\n[ca]\nbasicConstraints = CA:true\n\
                      [server]\nsubjectAltName = IP:127.0.0.1";
        fs::write(self.path("openssl.cnf"), config).unwrap();
        for arguments in [
            &format!("{request} -x509 -subj /CN=ca -keyout ca.key -out ca.pem"),
            &format!("{request} -x509 -subj /CN=other -keyout other.key -out other.pem"),
            &format!("{request} -subj /CN=server -keyout data/server.key -out server.csr"),
            "x509 -req -in server.csr -CA ca.pem -CAkey ca.key -set_serial 1 -extfile openssl.cnf -extensions server \
             -out data/server.crt",
        ] {
            succeed(self.command("openssl".into()).args(arguments.split(' ')));
        }
        fs::set_permissions(self.path("data/server.key"), fs::Permissions::from_mode(0o600)).unwrap();
        self.configure("ssl = on");
        self.run("pg_ctl", "-D data -l log -t 120 restart");
    }

    fn configure(&self, lines: &str) {
        let mut file = fs::OpenOptions::new().append(true).open(self.path("data/postgresql.conf")).unwrap();
        writeln!(file, "{lines}").unwrap();
    }

    fn command(&self, program: PathBuf) -> Command {
        let mut command = Command::new(program);
        if self.folder.path().metadata().unwrap().uid() == 0 {
            command.uid(NOBODY).gid(NOBODY);
        }
        command.current_dir(&self.folder).env("LC_ALL", "C");
        command
    }

    #[track_caller]
    fn run(&self, program: &str, arguments: &str) {
        succeed(self.command(self.programs.join(program)).args(arguments.split(' ')));
    }
}

impl Drop for Database {
    fn drop(&mut self) {
        let _ = self.command(self.programs.join("pg_ctl")).args(["-D", "data", "-m", "immediate", "stop"]).output();
    }
}

#[track_caller]
fn succeed(command: &mut Command) -> String {
    let output = command.output().unwrap();
    assert!(output.status.success(), "{command:?}: {output:?}");
    String::from_utf8(output.stdout).unwrap().trim().to_owned()
}
