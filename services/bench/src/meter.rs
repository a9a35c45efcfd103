//! What a process uses while some work is done.

use std::sync::mpsc::{RecvTimeoutError, Sender, channel};
use std::thread::{self, JoinHandle};
use std::time::Duration;

use anyhow::{Result, anyhow};
use sysinfo::{Pid, ProcessRefreshKind, ProcessesToUpdate, System};

const INTERVAL: Duration = Duration::from_millis(50);

#[derive(Clone, Copy, Debug, Default)]
pub struct Usage {
    pub cpu: Duration,
    /// The most resident bytes that a sample found.
    pub peak: u64,
}

impl std::fmt::Display for Usage {
    fn fmt(&self, out: &mut std::fmt::Formatter) -> std::fmt::Result {
        write!(out, "{:.1} s of CPU and {} MB", self.cpu.as_secs_f64(), self.peak >> 20)
    }
}

/// Samples a process until it is stopped.
pub struct Meter {
    stop: Sender<()>,
    sampler: JoinHandle<Usage>,
}

impl Meter {
    pub fn start(process: u32) -> Result<Meter> {
        let (mut system, pid) = (System::new()?, Pid::from_u32(process));
        let mut sample = move || {
            let wanted = ProcessRefreshKind::nothing().without_tasks().with_cpu().with_memory();
            system.refresh_processes_specifics(ProcessesToUpdate::Some(&[pid]), true, wanted);
            system.process(pid).map_or((0, 0), |process| (process.accumulated_cpu_time(), process.memory()))
        };
        let ((before, _), (stop, stopped)) = (sample(), channel());
        let sampler = thread::spawn(move || {
            let (mut usage, mut going) = (Usage::default(), true);
            while going {
                going = stopped.recv_timeout(INTERVAL) == Err(RecvTimeoutError::Timeout);
                let (cpu, memory) = sample();
                usage.cpu = usage.cpu.max(Duration::from_millis(cpu.saturating_sub(before)));
                usage.peak = usage.peak.max(memory);
            }
            usage
        });
        Ok(Meter { stop, sampler })
    }

    pub fn stop(self) -> Result<Usage> {
        drop(self.stop);
        self.sampler.join().map_err(|_| anyhow!("The process could not be sampled."))
    }
}
