//! Admin commands from standard input. When that ends, the console ends and the server goes on.

use super::{say, shown};
use rustyline::completion::Completer;
use rustyline::error::ReadlineError;
use rustyline::history::FileHistory;
use rustyline::{Behavior, CompletionType, Config, Context, Editor, ExternalPrinter};
use secondwind::{Command, Control};
use std::io::{self, BufRead, IsTerminal, Read, Write};
use std::path::Path;
use tokio::runtime::{self, Runtime};

/// The longest line that is read from a pipe.
const LINE_BYTES: u64 = 16 * 1024;

pub enum Console {
    /// A person at a terminal, who gets history and completion.
    Prompt(Box<Editor<Words, FileHistory>>),
    /// A pipe or a file.
    Lines,
    /// A terminal that belongs to another job: reading it would suspend the server.
    Background,
}

impl Console {
    /// The console, and a guard that puts the terminal back as it was.
    pub fn open() -> (Self, Option<terminal::Modes>) {
        if !io::stdin().is_terminal() {
            return (Self::Lines, None);
        }
        let Some(modes) = terminal::Modes::of_foreground() else { return (Self::Background, None) };
        let config = Config::builder()
            .behavior(Behavior::PreferTerm)
            .completion_type(CompletionType::List)
            .auto_add_history(true)
            .bracketed_paste(false);
        let Ok(mut editor) = Editor::with_config(config.build()) else {
            return (Self::Lines, None);
        };
        editor.set_helper(Some(Words));
        (Self::Prompt(Box::new(editor)), Some(modes))
    }

    /// Standard error, by a way that keeps the log from garbling a half-typed line.
    pub fn log(&mut self) -> Box<dyn Write + Send> {
        if let (Self::Prompt(editor), true) = (self, io::stderr().is_terminal())
            && let Ok(printer) = editor.create_external_printer()
        {
            return Box::new(AbovePrompt(printer));
        }
        Box::new(io::stderr())
    }

    pub fn attend(self, server: &Control, history: &Path) -> io::Result<()> {
        let waiter = runtime::Builder::new_current_thread().build()?;
        match self {
            Self::Background => {}
            Self::Lines => loop {
                let (mut input, mut line) = (io::stdin().lock(), Vec::new());
                match (&mut input).take(LINE_BYTES).read_until(b'\n', &mut line)? as u64 {
                    0 => break,
                    LINE_BYTES if !line.ends_with(b"\n") => {
                        tracing::warn!("a console line of over {LINE_BYTES} bytes was skipped");
                        input.skip_until(b'\n')?;
                    }
                    _ => obey(&waiter, server, &String::from_utf8_lossy(&line)),
                }
            },
            Self::Prompt(editor) => {
                // The log writes through the editor's terminal, which must outlive the console.
                let editor = Box::leak(editor);
                // History is a convenience: there is none at first, and it may not be writable.
                let _ = editor.load_history(history);
                loop {
                    match editor.readline("> ") {
                        Ok(line) => {
                            let _ = editor.append_history(history);
                            obey(&waiter, server, &line);
                        }
                        Err(ReadlineError::Interrupted) => break server.stop(),
                        Err(_) => {
                            break tracing::info!("the console is closed; Ctrl-C stops the server");
                        }
                    }
                    if server.is_stopping() {
                        break;
                    }
                }
            }
        }
        Ok(())
    }
}

fn obey(waiter: &Runtime, server: &Control, line: &str) {
    let line = line.trim_start_matches('\u{feff}').trim();
    if !line.is_empty() {
        match waiter.block_on(server.command("console", line)) {
            Ok(answer) => say(io::stdout(), &shown(&answer)),
            Err(error) => say(io::stderr(), &error.to_string()),
        }
    }
}

/// Completes the names of commands.
#[derive(rustyline::Helper, rustyline::Hinter, rustyline::Highlighter, rustyline::Validator)]
pub struct Words;

impl Completer for Words {
    type Candidate = String;

    fn complete(
        &self,
        line: &str,
        at: usize,
        _: &Context,
    ) -> rustyline::Result<(usize, Vec<String>)> {
        let typed = line[..at].trim_start_matches([' ', '/']);
        let names = Command::names().into_iter().filter(|name| name.starts_with(typed));
        Ok((at - typed.len(), names.map(|name| name + " ").collect()))
    }
}

struct AbovePrompt<P>(P);

impl<P: ExternalPrinter> Write for AbovePrompt<P> {
    fn write(&mut self, line: &[u8]) -> io::Result<usize> {
        self.0.print(String::from_utf8_lossy(line).into_owned()).map_err(io::Error::other)?;
        Ok(line.len())
    }

    fn flush(&mut self) -> io::Result<()> {
        Ok(())
    }
}

/// The server may stop while the prompt waits for a key, with the terminal's echo switched off.
#[cfg(unix)]
mod terminal {
    use rustix::termios::{self, OptionalActions, Termios};
    use std::io::{IsTerminal, Write, stderr, stdin};

    pub struct Modes(Termios);

    impl Modes {
        pub fn of_foreground() -> Option<Self> {
            let ours = termios::tcgetpgrp(stdin()).ok()? == rustix::process::getpgrp();
            termios::tcgetattr(stdin()).ok().filter(|_| ours).map(Self)
        }
    }

    impl Drop for Modes {
        fn drop(&mut self) {
            let _ = termios::tcsetattr(stdin(), OptionalActions::Now, &self.0);
            if stderr().is_terminal() {
                // Rubs out the prompt, if it is showing.
                let _ = stderr().write_all(b"\r\x1b[K");
            }
        }
    }
}

#[cfg(not(unix))]
mod terminal {
    pub struct Modes;

    impl Modes {
        pub fn of_foreground() -> Option<Self> {
            Some(Self)
        }
    }
}
