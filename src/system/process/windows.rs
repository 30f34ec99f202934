//! A child and its descendants, as a job object. npm's `claude.cmd` only starts the real program.

use std::process::{Command, ExitStatus};
use std::{io, mem};

use process_wrap::std::{ChildWrapper, CommandWrap, JobObject, KillOnDrop};

use super::Pipes;

pub(super) struct Family(Box<dyn ChildWrapper>);

impl Family {
    pub(super) fn spawn(command: &mut Command) -> io::Result<(Self, Pipes)> {
        let mut command = CommandWrap::from(mem::replace(command, Command::new("")));
        let mut job = command.wrap(KillOnDrop).wrap(JobObject).spawn()?;
        let pipes = (job.stdin().take(), job.stdout().take(), job.stderr().take());
        Ok((Self(job), pipes))
    }

    /// Windows itself ends the job when this process ends.
    pub(super) fn watch(&mut self) {}

    /// Windows has no signal to ask with, and no descendant can leave the job.
    pub(super) fn ask_before_killing(&mut self) {}

    pub(super) fn try_wait(&mut self) -> io::Result<Option<ExitStatus>> {
        // The job's own status would wait for every descendant.
        self.0.inner_mut().try_wait()
    }

    pub(super) fn kill(&mut self) {
        let _ = self.0.kill();
    }
}
