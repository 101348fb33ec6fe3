"""A training step of the CNN on 182x218x182 brains, against the paper's layers in plain PyTorch."""

import sys

import torch
from cnn_reference import PlainNetwork

from benchmarks import compare, cpu_seconds
from demdx.models.cnn.network import Network
from demdx.models.cnn.targets import loss
from demdx.models.cnn.training import Trainer, quickest_type
from demdx.mri.template import load_template

BATCH = 4


def main() -> None:
    torch.manual_seed(0)
    brain, cpu = torch.tensor(load_template().data), torch.device("cpu")
    # Registered brains differ in outline by a few millimetres, which widens what they cover.
    moved = [brain.roll(shift.tolist(), (0, 1, 2)) for shift in torch.randint(-3, 4, (BATCH, 3))]
    scans = (torch.stack(moved)[:, None] / brain.mean()).half()
    wanted = torch.tensor([[2, 2, 1], [0, 0, torch.nan]]).repeat(BATCH // 2, 1)
    network = Network(brain.shape).eval()
    plain, exact = PlainNetwork(network.weights()).eval(), scans.float()
    with torch.no_grad():
        difference = (network(exact[:1]) - plain(exact[:1])).abs().max().item()
    optimizer = torch.optim.Adam(plain.train().parameters())

    def plain_step() -> None:
        optimizer.zero_grad()
        loss(plain(exact), wanted, torch.ones(BATCH)).backward()
        optimizer.step()

    peer = cpu_seconds(plain_step)
    for dtype in dict.fromkeys([quickest_type(cpu), torch.float32]):
        trainer = Trainer(network.train(), cpu, dtype)
        ours = cpu_seconds(lambda trainer=trainer: trainer.step(scans, wanted))
        compare(f"Training step, batch {BATCH}, {dtype}", ours, "plain PyTorch", peer)
    print(f"Largest difference between the scores in float32: {difference:.1e}")
    sys.exit(difference > 1e-5)


if __name__ == "__main__":
    main()
