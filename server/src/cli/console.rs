//! Admin commands from standard input. When that ends, the console ends and the server goes on.

use super::{render, say};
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
    Prompt(Box<Editor<CommandCompleter, FileHistory>>),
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
        editor.set_helper(Some(CommandCompleter));
        (Self::Prompt(Box::new(editor)), Some(modes))
    }

    /// Standard error, by a way that keeps the log from garbling a half-typed line.
    pub fn log(&mut self) -> Box<dyn Write + Send> {
        if let Self::Prompt(editor) = self
            && io::stderr().is_terminal()
            && let Ok(printer) = editor.create_external_printer()
        {
            return Box::new(AbovePrompt(printer));
        }
        Box::new(io::stderr())
    }

    /// Runs each line as a command, until the input ends or the server stops.
    pub fn run(self, server: &Control, history: &Path) -> io::Result<()> {
        let runtime = runtime::Builder::new_current_thread().build()?;
        match self {
            Self::Background => {}
            Self::Lines => loop {
                let mut input = io::stdin().lock();
                let mut line = Vec::new();
                match (&mut input).take(LINE_BYTES).read_until(b'\n', &mut line)? as u64 {
                    0 => break,
                    LINE_BYTES if !line.ends_with(b"\n") => {
                        tracing::warn!("a console line of over {LINE_BYTES} bytes was skipped");
                        input.skip_until(b'\n')?;
                    }
                    _ => run_line(&runtime, server, &String::from_utf8_lossy(&line)),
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
                            run_line(&runtime, server, &line);
                        }
                        Err(ReadlineError::Interrupted) => {
                            server.stop();
                            break;
                        }
                        Err(_) => {
                            tracing::info!("the console is closed; Ctrl-C stops the server");
                            break;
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

fn run_line(runtime: &Runtime, server: &Control, line: &str) {
    let line = line.trim_start_matches('\u{feff}').trim();
    if !line.is_empty() {
        match runtime.block_on(server.command("console", line)) {
            Ok(answer) => say(io::stdout(), &render(&answer)),
            Err(error) => say(io::stderr(), &error.to_string()),
        }
    }
}

/// Completes the names of commands.
#[derive(rustyline::Helper, rustyline::Hinter, rustyline::Highlighter, rustyline::Validator)]
pub struct CommandCompleter;

impl Completer for CommandCompleter {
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
            if termios::tcgetpgrp(stdin()).ok()? != rustix::process::getpgrp() {
                return None;
            }
            termios::tcgetattr(stdin()).ok().map(Self)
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
