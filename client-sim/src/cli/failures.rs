//! Prints what `soak` and `races` have found, and writes each as a scenario.

use anyhow::Context;
use rayon::prelude::*;
use secondwind_sim::testbed::Violation;
use std::io::{self, Write};
use std::path::PathBuf;

#[derive(clap::Args)]
pub struct Failures {
    /// Write each failure to this folder, as the shortest scenario found that fails the same way
    #[arg(long, value_name = "DIR")]
    out: Option<PathBuf>,
}

impl Failures {
    /// Makes the folder, so that a bad one is refused before any game is played.
    pub fn prepare(&self) -> anyhow::Result<()> {
        let Some(folder) = &self.out else { return Ok(()) };
        std::fs::create_dir_all(folder).with_context(|| format!("cannot make {}", folder.display()))
    }

    /// Each violation comes with what to call it, such as `seed 7`.
    pub fn report(&self, violations: &[(String, Violation)]) -> anyhow::Result<()> {
        for (title, violation) in violations {
            writeln!(io::stdout(), "FAIL {title}, {violation}")?;
        }
        let Some(folder) = &self.out else { return Ok(()) };
        if !violations.is_empty() {
            eprintln!("shrinking, which can take a minute for each failure");
        }
        // A panic has been shown once, and shrinking would show it hundreds of times more.
        std::panic::set_hook(Box::new(|_| {}));
        let shrunk: Vec<_> = violations.par_iter().map(|(_, it)| it.shrink(folder)).collect();
        drop(std::panic::take_hook());
        for ((title, _), shrunk) in violations.iter().zip(shrunk) {
            let stem = title.replace(' ', "-");
            let names = (1..).map(|copy| {
                if copy == 1 { format!("{stem}.toml") } else { format!("{stem}-{copy}.toml") }
            });
            // An earlier failure may have become a test by now, and is never overwritten.
            let is_free = |file: &PathBuf| {
                !file.exists() || std::fs::read(file).is_ok_and(|it| it == shrunk.text.as_bytes())
            };
            let file = names.map(|name| folder.join(name)).find(is_free).unwrap_or_default();
            std::fs::write(&file, &shrunk.text)
                .with_context(|| format!("cannot write {}", file.display()))?;
            let note = if shrunk.fails {
                ""
            } else {
                ", which pass: only the soak itself sees this fault"
            };
            writeln!(io::stdout(), "wrote {}: {} steps{note}", file.display(), shrunk.steps)?;
        }
        Ok(())
    }
}
