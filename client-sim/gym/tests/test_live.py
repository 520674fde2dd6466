"""`connect` plays on a real server, which keeps real time."""

import os
import shutil
import subprocess

import pytest
from gymnasium.error import ResetNeeded
from playing import body, on_offer, squad

from secondwind_sim import ACTIONS, Disconnected, SimError, connect, parallel_env

RUN_EAST = ACTIONS.index("run_east")


class Server:
    def __init__(self, process):
        self.process = process
        fields = dict(word.split("=", 1) for word in process.stdout.readline().split()[1:])
        self.address = fields["quic"]

    def command(self, line):
        print(line, file=self.process.stdin, flush=True)


@pytest.fixture
def serve(tmp_path, monkeypatch):
    monkeypatch.setenv("SECONDWIND_HOME", str(tmp_path / "home"))
    program = shutil.which("secondwind", path=os.environ.get("SECONDWIND_PROGRAMS"))
    processes = []

    def start(*arguments):
        places = [f"--{flag}=127.0.0.1:0" for flag in ("bind", "admin", "play")]
        command = [program, "serve", *arguments, *places, f"--data={tmp_path / 'data'}"]
        pipe = subprocess.PIPE
        processes.append(subprocess.Popen(command, stdin=pipe, stdout=pipe, text=True))
        return Server(processes[-1])

    yield start
    for process in processes:
        with process:
            process.kill()


def step_until(env, action, holds):
    """Returns the observation that `holds`, and the rewards until then."""
    total = 0
    while True:
        observation, reward, *_ = env.step(action)
        total += reward
        if holds(observation):
            return observation, total


def test_a_live_agent_sees_what_one_in_training_does(serve):
    server = serve("flat", "--set=rules.preset=squad")
    trained = parallel_env(world="flat", settings={"rules.preset": "squad"})
    expected = trained.reset(seed=0)[0]["agent_0"]
    with connect(server.address, "ana") as env:
        assert env.observation_space == trained.observation_space("agent_0")
        assert env.action_space == trained.action_space("agent_0")
        assert env.reset()[0] in env.observation_space
        seen, _ = step_until(env, 0, lambda seen: body(seen)["on_ground"])
        assert (seen["blocks"] == expected["blocks"]).all()
        assert on_offer(seen) == on_offer(expected)
        step_until(env, RUN_EAST, lambda later: body(later)["x"] > body(seen)["x"])


def test_a_live_agent_revives_a_teammate_and_is_paid(serve):
    server = serve("flat", "--set=rules.preset=squad", "--set=rules.revive.channel_seconds=0.5")
    rewards = {"revived by=me player=bo": 2.0}
    with connect(server.address, "ana", rewards=rewards) as env, connect(server.address, "bo"):
        env.reset()
        step_until(env, 0, lambda seen: len(squad(seen)) == 2)
        for line in ("tp ana 0.5 64 0.5", "tp bo 1.5 64 0.5", "damage bo 500"):
            server.command(line)
        step_until(env, 0, lambda seen: "revive_1" in on_offer(seen))
        env.step(ACTIONS.index("revive_1"))
        assert step_until(env, 0, lambda seen: not squad(seen)[1]["downed"])[1] == 2.0


def test_an_episode_is_a_round_and_the_agent_says_that_it_is_ready(serve):
    server = serve("outpost", "--set=rules.round.countdown_seconds=0")
    with connect(server.address, "ana") as env:
        with pytest.raises(ResetNeeded):
            env.step(0)
        env.reset()
        server.command("mission abandon")
        info = {}
        while not info:
            _, _, terminated, truncated, info = env.step(0)
        assert (terminated, truncated, info) == (True, False, {"is_success": False})
        with pytest.raises(ResetNeeded):
            env.step(0)


def test_a_kick_raises_and_a_reset_logs_in_again(serve):
    server = serve("flat")
    env = connect(server.address, "ana")
    env.reset()
    server.command("kick ana")
    with pytest.raises(Disconnected, match="kicked"):
        step_until(env, 0, lambda seen: False)
    assert body(env.reset()[0])["alive"]
    env.close()
    with pytest.raises(SimError, match="closed"):
        env.reset()


def test_bad_input_is_refused_with_the_cause(serve):
    server = serve("flat")
    with pytest.raises(Disconnected, match="name"):
        connect(server.address, "not a name")
    with pytest.raises(ValueError, match="the reward `revivd`"):
        connect(server.address, "ana", rewards={"revivd": 1})
    with connect(server.address, "ana") as env:
        env.reset()
        with pytest.raises(ValueError, match="an action is an integer"):
            env.step(99)
        with pytest.raises(ValueError, match="no options"):
            env.reset(options={"link": "far"})
