//! Leaves due work to a process that outlives this one, for front ends whose caller neither waits nor stays.

use crate::service::Service;
use std::process::{Command, Stdio};

#[cfg(windows)]
const NEW_PROCESS_GROUP: u32 = 0x200;
#[cfg(windows)]
const NO_WINDOW: u32 = 0x800_0000;

/// If it cannot start, the work stays queued for whichever process comes next.
pub fn work_due(service: &Service) {
    spawn(service, "maintain");
}

/// Leaves the automatic backup, so that no command takes longer for it.
pub fn back_up(service: &Service) {
    spawn(service, "backup");
}

fn spawn(service: &Service, work: &str) {
    let spawned = std::env::current_exe().and_then(|binary| {
        let mut command = Command::new(binary);
        command.args([work, "--due"]).args(service.options());
        // Out of reach of a signal to the caller's group.
        #[cfg(unix)]
        std::os::unix::process::CommandExt::process_group(&mut command, 0);
        #[cfg(windows)]
        std::os::windows::process::CommandExt::creation_flags(&mut command, NEW_PROCESS_GROUP | NO_WINDOW);
        command.stdin(Stdio::null()).stdout(Stdio::null()).stderr(Stdio::null()).spawn()
    });
    match spawned {
        Ok(mut child) => drop(std::thread::spawn(move || child.wait())),
        Err(error) => crate::warn(format!("due work must wait for `mymem {work}`: {error}")),
    }
}
