//! A player's stored credentials: one secret, and the fingerprints of the servers that they know.

use super::{Fingerprint, Identity};
use ring::digest::{SHA256, digest};
use ring::hmac;
use std::cmp::Reverse;
use std::io::{self, ErrorKind, Write};
use std::net::SocketAddr;
use std::path::{Path, PathBuf};
use std::{env, fs, str::FromStr};

/// The most pinned fingerprints that one login tries, since each costs a connection.
const MOST_GUESSES: usize = 8;

/// A folder that holds a master `secret`, and a file in `servers/` for each known address.
///
/// Each name on each server has its own secret, derived from the master one, so the secret that
/// one server learns at a login is of no use on another.
#[derive(Clone, Debug)]
pub struct Keyring {
    folder: PathBuf,
    master: hmac::Key,
}

/// Why a keyring's file cannot be used.
#[derive(Debug, thiserror::Error)]
#[error("{}: {why}", path.display())]
pub struct KeyringError {
    path: PathBuf,
    why: String,
}

impl Keyring {
    /// The user's own keyring: `$SECONDWIND_HOME`, or else `.secondwind` in their home folder.
    pub fn of_user() -> Result<Self, KeyringError> {
        let named = env::var_os("SECONDWIND_HOME").filter(|path| !path.is_empty());
        let folder =
            named.map(PathBuf::from).or_else(|| Some(env::home_dir()?.join(".secondwind")));
        Self::open(
            &folder
                .ok_or_else(|| file_error("~".as_ref(), "no such folder; set SECONDWIND_HOME"))?,
        )
    }

    /// The keyring in `folder`. It is made if there is none.
    pub fn open(folder: &Path) -> Result<Self, KeyringError> {
        let path = folder.join("secret");
        let master = match read::<Secret>(&path)? {
            Some(master) => master,
            None => {
                let mut fresh = [0; 32];
                getrandom::fill(&mut fresh).map_err(|why| file_error(&path, why))?;
                create_once(&path, &hex::encode(fresh))?
            }
        };
        Ok(Self { folder: folder.to_owned(), master: hmac::Key::new(hmac::HMAC_SHA256, &master.0) })
    }

    /// The identity of `name` on the server with this fingerprint, at whatever address.
    pub fn identity(&self, server: Fingerprint, name: &str) -> Identity {
        Identity::new(name, sign(&self.master, server, name))
    }

    /// Proves to `server` that `name` is ours, if it was claimed under the fingerprint `earlier`.
    ///
    /// That secret is masked with a key that only a server with the account has. The mask depends
    /// on `server` too, so another server cannot pass the proof on.
    pub(crate) fn proof(&self, earlier: Fingerprint, server: Fingerprint, name: &str) -> Identity {
        let secret = sign(&self.master, earlier, name);
        let stored = hmac::Key::new(hmac::HMAC_SHA256, digest(&SHA256, &secret).as_ref());
        let mask = sign(&stored, server, name);
        Identity::new(name, std::array::from_fn(|at| secret[at] ^ mask[at]))
    }

    /// The fingerprints that `server` may once have had: first the pins for its address, and then
    /// the pins for other addresses, in case it has moved. In each group the newest come first.
    pub(crate) fn guesses(&self, server: SocketAddr) -> Vec<Fingerprint> {
        let own_pin = self.pin_file(server);
        let mut pins = Vec::new();
        // A file that cannot be read is only one guess fewer.
        for file in fs::read_dir(self.folder.join("servers")).into_iter().flatten().flatten() {
            let path = file.path();
            if let Ok(Some(fingerprint)) = read(&path) {
                let elsewhere = path != own_pin && path != self.former_file(server, fingerprint);
                let written = file.metadata().and_then(|file| file.modified()).ok();
                pins.push(((elsewhere, Reverse(written)), fingerprint));
            }
        }
        pins.sort_by_key(|&(order, _)| order);
        let mut guesses = Vec::new();
        for (_, fingerprint) in pins {
            if guesses.len() < MOST_GUESSES && !guesses.contains(&fingerprint) {
                guesses.push(fingerprint);
            }
        }
        guesses
    }

    /// Copies the pin of a server that has changed, so that it is still among the
    /// [guesses](Self::guesses) once the player has deleted it.
    pub(crate) fn keep_former(&self, server: SocketAddr) -> Result<(), KeyringError> {
        if let Some(pinned) = self.known(server)? {
            create_once::<Fingerprint>(&self.former_file(server, pinned), &pinned.to_string())?;
        }
        Ok(())
    }

    /// The fingerprint that `server` had when it was first used.
    pub fn known(&self, server: SocketAddr) -> Result<Option<Fingerprint>, KeyringError> {
        read(&self.pin_file(server))
    }

    /// Remembers the fingerprint of `server`, unless it is already known. Returns the one in force.
    pub fn remember(
        &self,
        server: SocketAddr,
        found: Fingerprint,
    ) -> Result<Fingerprint, KeyringError> {
        self.known(server)?
            .map_or_else(|| create_once(&self.pin_file(server), &found.to_string()), Ok)
    }

    /// The file to delete in order to forget `server`.
    pub fn pin_file(&self, server: SocketAddr) -> PathBuf {
        self.folder.join("servers").join(server.to_string().replace(':', "_"))
    }

    fn former_file(&self, server: SocketAddr, former: Fingerprint) -> PathBuf {
        self.pin_file(server).with_added_extension(former.to_string())
    }
}

fn sign(key: &hmac::Key, server: Fingerprint, name: &str) -> [u8; 32] {
    let tag = hmac::sign(key, format!("{server} {name}").as_bytes());
    std::array::from_fn(|at| tag.as_ref()[at])
}

struct Secret([u8; 32]);

impl FromStr for Secret {
    type Err = &'static str;

    fn from_str(text: &str) -> Result<Self, Self::Err> {
        hex::FromHex::from_hex(text).map(Self).map_err(|_| "a secret is 64 hex digits")
    }
}

fn read<T: FromStr<Err: ToString>>(path: &Path) -> Result<Option<T>, KeyringError> {
    match fs::read_to_string(path) {
        Ok(text) => {
            let value = text.trim_start_matches('\u{feff}').trim().parse();
            value.map(Some).map_err(|why| file_error(path, why))
        }
        Err(error) if error.kind() == ErrorKind::NotFound => Ok(None),
        Err(error) => Err(file_error(path, error)),
    }
}

/// Makes a file that only its owner can read, whole or not at all, and returns its value.
/// Of several programs that try at once, the first wins and all get the winner's value.
fn create_once<T: FromStr<Err: ToString>>(path: &Path, line: &str) -> Result<T, KeyringError> {
    let create = || -> io::Result<()> {
        let folder = path.parent().unwrap_or(path);
        fs::create_dir_all(folder)?;
        let mut file = tempfile::NamedTempFile::new_in(folder)?;
        writeln!(file, "{line}")?;
        file.as_file().sync_all()?;
        file.persist_noclobber(path)?;
        Ok(())
    };
    let created = create();
    read(path)?.ok_or_else(|| file_error(path, created.err().unwrap_or(ErrorKind::NotFound.into())))
}

fn file_error(path: &Path, why: impl ToString) -> KeyringError {
    KeyringError { path: path.to_owned(), why: why.to_string() }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn hello(keyring: &Keyring, server: &[u8], name: &str) -> Vec<u8> {
        keyring.identity(Fingerprint::of(server), name).hello_frame()
    }

    #[test]
    fn a_secret_lasts_between_runs_and_differs_between_servers_and_keyrings() {
        let home = tempfile::tempdir().unwrap();
        let elsewhere = tempfile::tempdir().unwrap();
        let open = |folder: &tempfile::TempDir| Keyring::open(&folder.path().join("new")).unwrap();
        let first = hello(&open(&home), b"one", "ana");
        assert_eq!(first, hello(&open(&home), b"one", "ana"));
        assert_ne!(first, hello(&open(&home), b"two", "ana"));
        assert_ne!(first, hello(&open(&elsewhere), b"one", "ana"));
    }

    #[test]
    fn the_first_fingerprint_of_an_address_is_the_one_remembered() {
        let home = tempfile::tempdir().unwrap();
        let keyring = Keyring::open(home.path()).unwrap();
        let server = "[::1]:5520".parse().unwrap();
        let first = Fingerprint::of(b"one");
        assert_eq!(keyring.known(server).unwrap(), None);
        assert_eq!(keyring.remember(server, first).unwrap(), first);
        assert_eq!(keyring.remember(server, Fingerprint::of(b"two")).unwrap(), first);

        fs::write(keyring.pin_file(server), format!("\u{feff}{first}\r\n")).unwrap();
        assert_eq!(keyring.known(server).unwrap(), Some(first));
    }

    #[test]
    fn an_address_s_own_former_pin_is_the_first_of_a_few_guesses() {
        let home = tempfile::tempdir().unwrap();
        let keyring = Keyring::open(home.path()).unwrap();
        let address = |port: u8| SocketAddr::from(([127, 0, 0, 1], port.into()));
        for port in 1..20 {
            keyring.remember(address(port), Fingerprint::of(&[port])).unwrap();
        }
        keyring.keep_former(address(1)).unwrap();
        fs::remove_file(keyring.pin_file(address(1))).unwrap();
        fs::write(keyring.pin_file(address(2)), "damaged").unwrap();
        keyring.remember(address(20), Fingerprint::of(&[20])).unwrap();

        let guesses = keyring.guesses(address(1));
        assert_eq!((guesses[0], guesses.len()), (Fingerprint::of(&[1]), MOST_GUESSES));
    }

    #[test]
    fn a_damaged_secret_is_reported_and_left_alone() {
        let home = tempfile::tempdir().unwrap();
        fs::write(home.path().join("secret"), "oops").unwrap();
        let error = Keyring::open(home.path()).unwrap_err().to_string();
        assert!(error.ends_with("secret: a secret is 64 hex digits"), "{error}");
        assert_eq!(fs::read_to_string(home.path().join("secret")).unwrap(), "oops");
    }
}
