//! Ends a child process with all that it has started, even if this process is killed.

use std::io::Write;
use std::process::{Child, Command};

/// A line ends the group at once. The end of the input means that its owner has died, and the child then
/// gets a second to notice that and end by itself.
#[cfg(unix)]
const WATCHER: &str = "read -r line || sleep 1; kill -s KILL 0";

/// A process group that a waiting shell leads. Dropping it ends the group.
pub struct ProcessGroup(Child);

impl ProcessGroup {
    /// Has `command` start in a new group. None where there is no shell, and then only the child itself can be ended.
    #[cfg(unix)]
    pub fn for_child(command: &mut Command) -> Option<ProcessGroup> {
        use std::os::unix::process::CommandExt;
        use std::process::Stdio;

        let watcher = Command::new("/bin/sh")
            .args(["-c", WATCHER])
            .process_group(0)
            .stdin(Stdio::piped())
            .stdout(Stdio::null())
            .stderr(Stdio::null())
            .spawn();
        let group = ProcessGroup(watcher.ok()?);
        command.process_group(i32::try_from(group.0.id()).ok()?);
        Some(group)
    }

    #[cfg(not(unix))]
    pub fn for_child(_command: &mut Command) -> Option<ProcessGroup> {
        None
    }
}

impl Drop for ProcessGroup {
    fn drop(&mut self) {
        if let Some(mut input) = self.0.stdin.take() {
            let _ = input.write_all(b"\n");
        }
        let _ = self.0.wait();
    }
}
