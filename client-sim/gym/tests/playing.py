"""Short ways to set up an environment, read its arrays and play it."""

import json

from secondwind_sim import ACTIONS, BODY, ENTITY, SQUAD, parallel_env


def on_flat(*commands, **options):
    """An environment on level ground under the squad rules, staged by `commands`."""
    settings = {"rules.preset": "squad", **options.pop("settings", {})}
    return parallel_env(world="flat", settings=settings, commands=commands, **options)


def act(env, action="wait", steps=1):
    """Has agent_0 repeat an action while the others wait. Returns all rewards, summed."""
    totals = dict.fromkeys(env.agents, 0.0)
    for _ in range(steps):
        actions = dict.fromkeys(env.agents, 0) | {"agent_0": ACTIONS.index(action)}
        observations, rewards, *_ = env.step(actions)
        for agent, reward in rewards.items():
            totals[agent] += reward
    return observations["agent_0"], totals


def play_out(env, seed):
    """Waits until the episode ends. Returns agent_0's terminated, truncated and is_success."""
    env.reset(seed=seed)
    while env.agents:
        _, _, terminated, truncated, infos = env.step(dict.fromkeys(env.agents, 0))
    return terminated["agent_0"], truncated["agent_0"], infos["agent_0"]["is_success"]


def body(observation):
    return dict(zip(BODY, observation["body"], strict=True))


def entities(observation):
    return [dict(zip(ENTITY, row, strict=True)) for row in observation["entities"] if row.any()]


def squad(observation):
    return [dict(zip(SQUAD, row, strict=True)) for row in observation["squad"] if row.any()]


def on_offer(observation):
    return {name for name, on in zip(ACTIONS, observation["action_mask"], strict=True) if on}


def named(events, name):
    return [event for event in events if event["event"] == name]


def read_events(path):
    return [json.loads(line) for line in path.read_text().splitlines()]
