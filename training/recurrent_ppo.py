"""Self-play PPO for a policy with memory and a critic that sees every hand, in one file."""

import argparse

import torch
from torch import Tensor, nn

import cardenvs

NUM_ENVS, ROLLOUT_STEPS, MINIBATCHES = 512, 16, 8
MEMORY_SIZE = 32
GAE_LAMBDA, CLIP_RANGE, VALUE_COEF, MAX_GRAD_NORM = 0.5, 0.2, 0.5, 0.5
ENTROPY_COEF, SHAPING = 0.02, 0.15


class Policy(nn.Module):
    """The package's network, plus what a GRU adds to each logit from the seat's past."""

    def __init__(self, game: str, players: int, observation_size: int, actions: int) -> None:
        super().__init__()
        self.network = cardenvs.network(game, players=players)
        self.encoder = nn.Linear(observation_size, MEMORY_SIZE)
        self.gru = nn.GRUCell(MEMORY_SIZE, MEMORY_SIZE)
        self.head = nn.Linear(MEMORY_SIZE, actions, bias=False)
        nn.init.zeros_(self.head.weight)

    def forward(self, observation: Tensor, mask: Tensor, memory: Tensor) -> tuple[Tensor, Tensor]:
        """The form that `cardenvs.export` takes."""
        memory = self.gru(self.encode(observation), memory)
        return self.logits(observation, mask, memory), memory

    def encode(self, observation: Tensor) -> Tensor:
        return self.encoder(observation * 0.1).relu()  # many small inputs, at a high learning rate

    def logits(self, observation: Tensor, mask: Tensor, memory: Tensor) -> Tensor:
        return (self.network(observation) + 0.1 * self.head(memory)).masked_fill(~mask, -1e8)


class Critic(nn.Module):
    """It reads `batch.state()`. The bot file leaves it out, so no hidden card reaches the bot."""

    def __init__(self, state_size: int) -> None:
        super().__init__()
        self.layers = nn.Sequential(nn.Linear(state_size, 32), nn.ReLU(), nn.Linear(32, 1))

    def forward(self, state: Tensor) -> Tensor:
        return self.layers(state * 0.1).squeeze(-1)


def remember(memories: Tensor, seat: Tensor, memory: Tensor, done: Tensor) -> Tensor:
    """Memories are [game, seat, unit]. The acting seat's changes, and a new game's is blank."""
    acted = nn.functional.one_hot(seat, memories.shape[1]).bool()[..., None]
    return torch.where(acted, memory[:, None], memories) * ~done[:, None, None]


def recall(memories: Tensor, seat: Tensor) -> Tensor:
    return memories[torch.arange(len(seat)), seat]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("game", help="zoomout or animal_rummy")
    parser.add_argument("--players", type=int, default=2)
    parser.add_argument("--steps", type=int, default=2_000_000, help="decisions of all seats")
    parser.add_argument(
        "--learning-rate", type=float, default=8e-3, help="warms up, then falls to 0"
    )
    parser.add_argument("--seed", type=int, default=0)
    parser.add_argument("--out", default="bot.onnx")
    args = parser.parse_args()
    torch.set_num_threads(1)  # more only slow down a network this small
    torch.manual_seed(args.seed)

    # Forced moves are skipped, as they are wherever a bot with memory plays.
    options = {"players": args.players, "shaping": SHAPING}
    games = cardenvs.batch(args.game, NUM_ENVS, seed=args.seed, skip_forced=True, **options)
    step = games.reset()
    policy = Policy(args.game, args.players, step.observation.shape[1], step.action_mask.shape[1])
    critic = Critic(games.state().shape[1])
    parameters = [*policy.parameters(), *critic.parameters()]
    optimizer = torch.optim.Adam(parameters, eps=1e-5)
    memories = torch.zeros(NUM_ENVS, args.players, MEMORY_SIZE)

    updates = -(-args.steps // (NUM_ENVS * ROLLOUT_STEPS))
    for update in range(updates):
        remaining = 1 - update / updates
        optimizer.param_groups[0]["lr"] = args.learning_rate * min(remaining, (update + 1) / 10)

        # Play. `torch.tensor` copies, since the next step overwrites the batch's outputs.
        first_memories, steps = memories, []
        for _ in range(ROLLOUT_STEPS):
            state, seat = torch.tensor(games.state()), torch.tensor(step.seat)
            observation, mask = torch.tensor(step.observation), torch.tensor(step.action_mask) != 0
            with torch.no_grad():
                logits, memory = policy(observation, mask, recall(memories, seat))
                value = critic(state)
            distribution = torch.distributions.Categorical(logits=logits, validate_args=False)
            action = distribution.sample()
            step = games.step(action.numpy())
            reward, done = torch.tensor(step.rewards), torch.tensor(step.done)
            memories = remember(memories, seat, memory, done)
            log_prob = distribution.log_prob(action)
            steps.append((observation, mask, state, seat, action, log_prob, value, reward, done))
        rollout = map(torch.stack, zip(*steps, strict=True))  # each is [step, game, ...]
        observations, masks, states, seats, actions, log_probs, values, rewards, dones = rollout

        # A seat's last decision of the rollout has no outcome yet, and is left out of the loss.
        advantages, complete = cardenvs.seat_advantages(seats, values, rewards, dones, GAE_LAMBDA)
        returns = advantages + values

        # Learn. A minibatch is whole sequences, so that gradients flow back through the memory.
        for rows in torch.randperm(NUM_ENVS).chunk(MINIBATCHES):
            replayed, sequence = first_memories[rows], []
            for t, encoded in enumerate(policy.encode(observations[:, rows])):
                sequence.append(policy.gru(encoded, recall(replayed, seats[t, rows])))
                replayed = remember(replayed, seats[t, rows], sequence[-1], dones[t, rows])
            used = complete[:, rows]
            observation, mask, state, action, old_log_prob, advantage, target = (
                column[:, rows][used]
                for column in (observations, masks, states, actions, log_probs, advantages, returns)
            )
            logits = policy.logits(observation, mask, torch.stack(sequence)[used])
            distribution = torch.distributions.Categorical(logits=logits, validate_args=False)
            ratio = (distribution.log_prob(action) - old_log_prob).exp()
            advantage = (advantage - advantage.mean()) / (advantage.std() + 1e-8)
            clipped = ratio.clamp(1 - CLIP_RANGE, 1 + CLIP_RANGE)
            policy_loss = -torch.minimum(ratio * advantage, clipped * advantage).mean()
            value_loss = (critic(state) - target).square().mean()
            entropy = distribution.entropy().mean()
            loss = policy_loss + VALUE_COEF * value_loss - ENTROPY_COEF * remaining * entropy

            optimizer.zero_grad()
            loss.backward()
            nn.utils.clip_grad_norm_(parameters, MAX_GRAD_NORM)
            optimizer.step()

        if update % 20 == 0:
            print(
                f"update {update} of {updates}: value loss {value_loss:.3f}, entropy {entropy:.2f}"
            )

    cardenvs.export(policy, args.out, args.game, memory=torch.zeros(MEMORY_SIZE), **options)
    print(f"Wrote {args.out}")


if __name__ == "__main__":
    main()
