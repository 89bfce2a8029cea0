"""PPO with an LSTM in the actor and in the critic, on CartPole, as one jitted JAX program.

Takes the flags of `tapewalk train` and prints one JSON line, as jax_train.py does. A minibatch is
the whole rollouts of some copies, in which the state is cleared at each episode's start.
"""

import argparse

import jax
import jax.numpy as jnp
from jax import Array, lax, random

from jax_train import CartPole, Tree, adam, log_prob_of, make_adam, make_mlp, mlp, report
from job import parse_job


def make_network(key: Array, hidden: list[int], outputs: int) -> Tree:
    keys, width = random.split(key, 3), hidden[0]
    return (
        make_mlp(keys[0], [CartPole.observations, 4 * width])[0],
        make_mlp(keys[1], [width, 4 * width])[0][0],
        make_mlp(keys[2], [*hidden, outputs]),
    )


def unroll(network: Tree, state: Tree, seen: Array, starts: Array) -> Tree:
    """From [time, copies, ...] to the last state and the outputs. Only the cell is in the loop."""
    (weight, bias), recurrent, head = network

    def step(state: Tree, now: Tree) -> Tree:
        hidden, memory = jax.tree.map(lambda x: jnp.where(now[1][:, None], 0, x), state)
        i, f, g, o = jnp.split(now[0] + hidden @ recurrent, 4, -1)
        memory = jax.nn.sigmoid(f) * memory + jax.nn.sigmoid(i) * jnp.tanh(g)
        hidden = jax.nn.sigmoid(o) * jnp.tanh(memory)
        return (hidden, memory), hidden

    state, hiddens = lax.scan(step, state, (seen @ weight + bias, starts))
    return state, mlp(head, hiddens, jnp.tanh)


def loss(params: Tree, batch: Tree) -> Array:
    (actor_state, critic_state), (seen, starts, taken, old_log_prob, advantage, target) = batch
    logits = unroll(params[0], actor_state, seen, starts)[1]
    values = unroll(params[1], critic_state, seen, starts)[1][..., 0]
    ratio = jnp.exp(log_prob_of(logits, taken) - old_log_prob)
    gain = jnp.minimum(ratio * advantage, jnp.clip(ratio, 0.8, 1.2) * advantage)
    return -gain.mean() + 0.5 * jnp.mean((values - target) ** 2)


def ppo(args: argparse.Namespace, key: Array) -> Tree:
    size, env = args.envs * args.rollout, CartPole
    iterations = -(-args.steps // size)

    def iterate(carry: Tree, key: Array) -> Tree:
        optimizer, states, ages, memories = carry
        actor, critic = optimizer[0]
        noise_key, reset_key, shuffle_key = random.split(key, 3)
        noise = random.gumbel(noise_key, (args.rollout, args.envs, env.outputs))
        fresh = jax.vmap(jax.vmap(env.reset))(random.split(reset_key, (args.rollout, args.envs)))

        def act(now: Tree, drawn: Tree) -> Tree:
            seen, ages, memory = now
            memory, (logits,) = unroll(actor, memory, seen[None], ages[None] == 0)
            taken = jnp.argmax(logits + drawn[0], -1)
            states, _, done = jax.vmap(env.step)(seen, taken)
            done = done | (ages + 1 >= env.limit)
            now = jnp.where(done[:, None], drawn[1], states), jnp.where(done, 0, ages + 1), memory
            return now, (seen, ages == 0, taken, log_prob_of(logits, taken), done)

        (states, ages, actor_state), (*played, done) = lax.scan(
            act, (states, ages, memories[0]), (noise, fresh)
        )
        critic_state, values = unroll(critic, memories[1], played[0], played[1])
        last = unroll(critic, critic_state, states[None], ages[None] == 0)[1]
        values = jnp.concatenate([values, last])[..., 0]
        errors = 1 + args.gamma * values[1:] * ~done - values[:-1]

        def gae(later: Array, step: Tree) -> Tree:
            advantage = step[0] + args.gamma * 0.95 * later * ~step[1]
            return advantage, advantage

        _, advantage = lax.scan(gae, jnp.zeros(args.envs), (errors, done), reverse=True)
        normalized = (advantage - advantage.mean()) / (advantage.std() + 1e-8)
        data = *played, normalized, advantage + values[:-1]
        keys = random.split(shuffle_key, args.epochs)
        order = jax.vmap(lambda k: random.permutation(k, args.envs))(keys)

        def learn(optimizer: Tree, copies: Array) -> Tree:
            first = jax.tree.map(lambda x: x[copies], memories)
            batch = first, jax.tree.map(lambda x: x[:, copies], data)
            return adam(optimizer, jax.grad(loss)(optimizer[0], batch), args.lr), None

        optimizer, _ = lax.scan(learn, optimizer, order.reshape(-1, args.minibatch // args.rollout))
        return (optimizer, states, ages, (actor_state, critic_state)), done.sum()

    actor_key, critic_key, reset_key, key = random.split(key, 4)
    params = make_network(actor_key, args.hidden, 2), make_network(critic_key, args.hidden, 1)
    zeros = (jnp.zeros((args.envs, args.hidden[0])),) * 2
    states = jax.vmap(env.reset)(random.split(reset_key, args.envs))
    start = make_adam(params), states, jnp.zeros(args.envs, int), (zeros, zeros)
    _, episodes = lax.scan(iterate, start, random.split(key, iterations))
    return iterations * size, size / episodes[-max(1, iterations // 10):].mean()


if __name__ == "__main__":
    job = parse_job(__doc__, steps=10**5)
    report(lambda key: ppo(job, key), job.seed)
