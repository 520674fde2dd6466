//! A login changes nothing until a match has let it in, whether the server has one match or many.

use secondwind::{ConnId, Host, ListedMatch, Reply, RestoreError, ServerCore, Settings};
use secondwind_protocol::{Farewell, Goodbye};
use secondwind_sim::{Client, Identity};
use secondwind_tests::{Pure, Stepped};

/// Settings for this many matches of `flat`, with these keys set.
pub fn many(matches: usize, keys: &[&str]) -> Settings {
    let mut settings = Pure::flat(keys);
    settings.matches = matches.try_into().ok();
    settings
}

/// A pure server, and the clients of all logins so far that have not ended.
pub struct Rig {
    pub server: Pure,
    clients: Vec<(String, ConnId, Client)>,
}

impl Rig {
    pub fn new(settings: Settings) -> Self {
        Self { server: Pure::new(settings), clients: Vec::new() }
    }

    fn step(&mut self) -> Stepped {
        for (_, conn, client) in &mut self.clients {
            client.tick();
            client.transmit().into_iter().for_each(|packet| self.server.receive(*conn, packet));
        }
        let mut stepped = self.server.step();
        for (to, packet) in stepped.packets.drain(..) {
            let client = self.clients.iter_mut().find(|(_, conn, _)| *conn == to);
            client.into_iter().for_each(|(_, _, client)| client.receive(packet.clone()));
        }
        stepped
    }

    pub fn run(&mut self, steps: u32) {
        (0..steps).for_each(|_| drop(self.step()));
    }

    fn knock(&mut self, identity: &Identity) -> usize {
        let conn = self.server.connect(None);
        self.clients.push((identity.name().into(), conn, Client::new(identity, 0)));
        self.clients.len() - 1
    }

    /// The code of the match that a login is in, or why the login has ended.
    fn outcome(&self, login: usize) -> Result<String, Goodbye> {
        let client = &self.clients[login].2;
        let code = client.view().match_code().unwrap_or("main");
        client.goodbye().cloned().map_or(Ok(code.into()), Err)
    }

    fn log_in(&mut self, identity: &Identity) -> Result<String, Goodbye> {
        let login = self.knock(identity);
        self.step();
        self.outcome(login)
    }

    pub fn join(
        &mut self,
        name: &str,
        ask: impl Fn(Identity) -> Identity,
    ) -> Result<String, Goodbye> {
        self.log_in(&ask(Identity::new(name, [1; 32])))
    }

    pub fn client(&mut self, name: &str) -> &mut Client {
        &mut self.clients.iter_mut().rfind(|it| it.0 == name).unwrap().2
    }

    pub fn quit(&mut self, name: &str) {
        self.clients.iter_mut().filter(|it| it.0 == name).for_each(|it| it.2.quit());
        self.step();
        self.clients.retain(|it| it.0 != name);
    }

    pub fn command(&mut self, line: &str) -> Reply {
        let id = self.server.submit(line);
        let mut replies = (0..2).flat_map(|_| self.step().replies);
        replies.find(|(to, _)| *to == id).unwrap().1
    }

    pub fn crash(&mut self) {
        self.restart_with(self.server.settings().clone()).unwrap();
    }

    /// Starts again from what has been saved so far, as after a kill.
    pub fn restart_with(&mut self, settings: Settings) -> Result<(), RestoreError> {
        self.server = Pure::restore(settings, self.server.save())?;
        self.clients.clear();
        self.step();
        Ok(())
    }

    pub fn host(&self, code: &str) -> &Host {
        ServerCore::host(&self.server, Some(code)).unwrap()
    }

    pub fn running(&self) -> Vec<String> {
        codes(self.server.listing().matches)
    }

    pub fn sleeping(&self) -> Vec<String> {
        codes(self.server.listing().sleeping)
    }
}

fn codes(matches: Vec<ListedMatch>) -> Vec<String> {
    matches.iter().map(|it| it.id.to_string()).collect()
}

fn shown_as(display_name: &'static str) -> impl Fn(Identity) -> Identity {
    move |identity| identity.with_display_name(display_name)
}

#[test]
fn a_refused_login_claims_no_name() {
    let asks: [(&dyn Fn(Identity) -> Identity, Farewell); 3] = [
        (&|it| it.in_match("nowhere"), Farewell::NoSuchMatch),
        (&shown_as("The Ana"), Farewell::BadName),
        (&Identity::in_private_match, Farewell::Full),
    ];
    for (matches, asks) in [(0, &asks[..2]), (1, &asks[..])] {
        for (ask, why) in asks {
            let mut rig = Rig::new(many(matches, &[]));
            rig.join("ana", shown_as("The Ana")).unwrap();
            assert_eq!(rig.join("bo", ask).unwrap_err().why, *why);
            assert!(rig.command("op bo").unwrap_err().contains("nobody called"));
            rig.log_in(&Identity::new("bo", [2; 32])).unwrap();
        }
    }
}

#[test]
fn a_refused_login_leaves_no_match_behind() {
    let mut rig = Rig::new(many(2, &["spawns=[{npc='dummy', at=[3,64,3], tag='sack'}]"]));
    assert_eq!(rig.join("sack", Identity::in_private_match).unwrap_err().why, Farewell::BadName);
    assert_eq!([rig.running(), rig.sleeping()].concat(), [""; 0]);
}

#[test]
fn a_refused_login_leaves_the_players_session_alone_and_an_accepted_one_ends_it() {
    let mut rig = Rig::new(many(2, &[]));
    let anas = rig.join("ana", shown_as("The Ana")).unwrap();
    let bos = rig.join("bo", Identity::in_private_match).unwrap();
    let refusal = rig.join("bo", |it| shown_as("The Ana")(it).in_match(&anas)).unwrap_err();
    rig.run(2);
    assert_eq!((refusal.why, rig.outcome(1)), (Farewell::BadName, Ok(bos)));
    assert_eq!(rig.join("bo", |it| it.in_match(&anas)).unwrap(), anas);
    assert_eq!(rig.outcome(1).unwrap_err().why, Farewell::Replaced);
}

#[test]
fn of_two_newcomers_who_ask_for_one_name_at_once_the_first_gets_it() {
    for (second, why) in [("ana", Farewell::WrongSecret), ("Ana", Farewell::BadName)] {
        let mut rig = Rig::new(many(2, &[]));
        rig.knock(&Identity::new("ana", [1; 32]).in_private_match());
        rig.knock(&Identity::new(second, [2; 32]).in_private_match());
        rig.step();
        assert_eq!(
            [0, 1].map(|login| rig.outcome(login).err().map(|it| it.why)),
            [None, Some(why)]
        );
    }
}

#[test]
fn an_account_that_is_deleted_as_it_logs_in_stays_deleted() {
    let mut rig = Rig::new(many(2, &[]));
    rig.join("ana", |it| it).unwrap();
    let conn = rig.server.connect(None);
    let hello = Client::new(&Identity::new("ana", [1; 32]).in_private_match(), 0).transmit();
    hello.into_iter().for_each(|packet| rig.server.receive(conn, packet));
    rig.command("account delete ana").unwrap();
    rig.crash();
    assert!(rig.command("op ana").unwrap_err().contains("nobody called"));
    let has_ana = |code: &String| rig.host(code).player("ana").is_some();
    assert!(!rig.running().iter().any(has_ana));
}

#[test]
fn bans_and_the_allowlist_shut_out_spectators_and_those_who_are_online() {
    let mut settings = many(0, &[]);
    settings.spectators = true;
    let mut rig = Rig::new(settings);
    for name in ["ana", "bo", "cy"] {
        rig.join(name, |it| it).unwrap();
    }
    let watchers = [("ana", 1), ("bo", 1), ("cy", 1), ("ana", 2), ("", 2)];
    let watchers = watchers.map(|(name, secret)| Identity::new(name, [secret; 32]).as_spectator());
    watchers.iter().for_each(|watcher| drop(rig.log_in(watcher).unwrap()));
    for (line, stay) in [
        ("allowlist add ana", "111 11111"),
        ("ban cy", "110 11011"),
        ("allowlist on", "100 10000"),
        ("allowlist remove ana", "000 00000"),
    ] {
        rig.command(line).unwrap();
        let digit = |is_in: bool| if is_in { '1' } else { '0' };
        let online: String = (0..8).map(|login| digit(rig.outcome(login).is_ok())).collect();
        let again: String = watchers.iter().map(|it| digit(rig.log_in(it).is_ok())).collect();
        assert_eq!((online, &*again), (stay.replace(' ', ""), &stay[4..]), "{line}");
    }
}

#[test]
fn nobody_is_called_server() {
    let mut rig = Rig::new(many(0, &[]));
    assert_eq!(rig.join("sErver", |it| it).unwrap_err().why, Farewell::BadName);
    assert_eq!(rig.join("ana", shown_as("Ser\u{200b}ver ")).unwrap_err().why, Farewell::BadName);
}
