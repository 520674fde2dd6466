//! A server in a process and on a core of its own, and its figures from Linux and `/metrics`.

use anyhow::{Context, bail, ensure};
use rustix::thread::{CpuSet, sched_getaffinity, sched_setaffinity};
use std::collections::BTreeMap;
use std::io::{BufRead, BufReader};
use std::net::SocketAddr;
use std::process::{Child, Command, Stdio};

/// The server's cores and the bots'.
pub struct Cores {
    server: Vec<usize>,
    bots: usize,
}

/// A server's process, which is killed when this is dropped.
pub struct Process {
    child: Child,
    pub quic: SocketAddr,
    admin: Option<SocketAddr>,
}

/// Samples of `/metrics`, by name and labels, without the prefix.
pub struct Metrics(BTreeMap<String, f64>);

impl Cores {
    /// Gives the server this many cores. It shares the bots' core only if there are no others.
    pub fn find(for_server: usize) -> anyhow::Result<Self> {
        let allowed = sched_getaffinity(None)?;
        let cores: Vec<usize> = (0..CpuSet::MAX_CPU).filter(|&core| allowed.is_set(core)).collect();
        let needed = for_server.max(2);
        ensure!(cores.len() >= needed, "it needs {needed} cores, and has {}", cores.len());
        // The first and the last are the least likely to be two threads of one core.
        Ok(Self { server: cores[..for_server].to_vec(), bots: cores[cores.len() - 1] })
    }

    /// Starts a server on its core, moves this thread to the bots' core, and waits for `ready`.
    pub fn start(&self, command: &mut Command) -> anyhow::Result<Process> {
        let pin = |cores: &[usize]| {
            let mut only = CpuSet::new();
            cores.iter().for_each(|&core| only.set(core));
            sched_setaffinity(None, &only)
        };
        pin(&self.server)?;
        let log = tempfile::NamedTempFile::new()?;
        let mut child =
            command.stdin(Stdio::piped()).stdout(Stdio::piped()).stderr(log.reopen()?).spawn()?;
        pin(&[self.bots])?;
        let mut line = String::new();
        BufReader::new(child.stdout.take().context("no output")?).read_line(&mut line)?;
        let field =
            |name| line.split_whitespace().find_map(|word| word.strip_prefix(name)?.parse().ok());
        match field("quic=") {
            Some(quic) => Ok(Process { child, quic, admin: field("admin=") }),
            None => bail!("the server did not start: {}", std::fs::read_to_string(log)?),
        }
    }
}

/// All the user and system time of a process, over all its threads.
pub fn cpu_seconds(pid: u32) -> anyhow::Result<f64> {
    let stat = std::fs::read_to_string(format!("/proc/{pid}/stat"))?;
    let times = stat.rsplit(") ").next().unwrap_or_default().split(' ').skip(11).take(2);
    let ticks: f64 = times.map(str::parse::<f64>).sum::<Result<_, _>>()?;
    Ok(ticks / rustix::param::clock_ticks_per_second() as f64)
}

impl Process {
    pub fn cpu_seconds(&self) -> anyhow::Result<f64> {
        cpu_seconds(self.child.id())
    }

    /// The most memory that has ever been resident, in millions of bytes.
    pub fn peak_rss_mb(&self) -> anyhow::Result<f64> {
        let status = std::fs::read_to_string(format!("/proc/{}/status", self.child.id()))?;
        let kib = status
            .lines()
            .find_map(|line| line.strip_prefix("VmHWM:"))
            .context("the server has exited")?;
        Ok(kib.trim_end_matches("kB").trim().parse::<f64>()? * 1024.0 / 1e6)
    }

    pub fn metrics(&self) -> anyhow::Result<Metrics> {
        let url = format!("http://{}/metrics", self.admin.context("no admin address")?);
        let agent: ureq::Agent = ureq::Agent::config_builder().proxy(None).build().into();
        let text = agent.get(url).call()?.body_mut().read_to_string()?;
        let sample = |line: &str| {
            let (name, value) = line.strip_prefix("secondwind_")?.rsplit_once(' ')?;
            Some((name.to_owned(), value.parse().ok()?))
        };
        Ok(Metrics(text.lines().filter_map(sample).collect()))
    }
}

impl Drop for Process {
    fn drop(&mut self) {
        let _ = self.child.kill();
        let _ = self.child.wait();
    }
}

impl Metrics {
    pub fn since(mut self, earlier: &Metrics) -> Self {
        for (name, value) in &mut self.0 {
            *value -= earlier.0.get(name).unwrap_or(&0.0);
        }
        self
    }

    /// A counter, over all its labels.
    pub fn total(&self, name: &str) -> f64 {
        self.labelled(format!("{name}_total")).fold(0.0, |sum, (_, value)| sum + value)
    }

    /// How many steps the server has run.
    pub fn steps(&self) -> f64 {
        self.total_of("tick_seconds_count")
    }

    /// A gauge, over all its labels.
    pub fn level(&self, name: &str) -> f64 {
        self.labelled(format!("{name}{{")).fold(0.0, |sum, (_, value)| sum + value)
    }

    /// The upper edge of the histogram's bucket that holds this quantile.
    pub fn quantile(&self, name: &str, share: f64) -> f64 {
        let enough = self.total_of(&format!("{name}_count")) * share;
        let reached = self.labelled(format!("{name}_bucket")).filter(|&(_, count)| count >= enough);
        reached.filter_map(|(edge, _)| edge.parse().ok()).fold(f64::INFINITY, f64::min)
    }

    /// The seconds spent in each phase of the tick.
    pub fn phases(&self) -> impl Iterator<Item = (String, f64)> {
        self.labelled("tick_phase_seconds_sum".into())
            .map(|(phase, seconds)| (phase.to_owned(), seconds))
    }

    fn total_of(&self, sample: &str) -> f64 {
        self.0.get(sample).copied().unwrap_or(0.0)
    }

    /// Each sample of this name, with the value of its label.
    fn labelled(&self, name: String) -> impl Iterator<Item = (&str, f64)> {
        let samples =
            self.0.iter().filter_map(move |(key, &value)| Some((key.strip_prefix(&name)?, value)));
        samples.map(|(labels, value)| (labels.split('"').nth(1).unwrap_or_default(), value))
    }
}
