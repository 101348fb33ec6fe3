"""Training that keeps the best epoch on the validation people, and resumes if it is interrupted."""

import logging
import math
from pathlib import Path

import numpy as np
import safetensors.torch
import torch
from torch import Tensor

from demdx.devices import choose_device
from demdx.errors import InputError
from demdx.models.cnn.network import Network
from demdx.models.cnn.settings import CnnSettings
from demdx.models.cnn.targets import loss
from demdx.models.cnn.workplace import Examples, Workplace
from demdx.models.interface import FitOptions

log = logging.getLogger(__name__)

DECAY = 0.2  # Of the learning rate, after a third and after two thirds of the epochs.


def quickest_type(device: torch.device) -> torch.dtype:
    """Return bfloat16 where the hardware has it; emulated, it is slower than float32."""
    if device.type == "cuda":
        native = torch.cuda.is_bf16_supported(including_emulation=False)
    else:
        native = torch.cpu.get_capabilities().get("avx512_bf16", False)
    return torch.bfloat16 if native else torch.float32


class Trainer:
    """The network, its optimizer and the best weights so far: all that an epoch hands on."""

    def __init__(self, network: Network, device: torch.device, dtype: torch.dtype) -> None:
        self.network, self.device, self.dtype = network.to(device), device, dtype
        self.optimizer = torch.optim.Adam(network.parameters())
        self.epoch, self.best_epoch, self.best_loss = 0, 0, math.inf
        self.best: dict[str, Tensor] = {}

    def score(self, scans: Tensor) -> Tensor:
        with torch.autocast(
            self.device.type, enabled=self.dtype == torch.bfloat16, dtype=self.dtype
        ):
            scores: Tensor = self.network(scans.to(self.device).to(self.dtype))
        return scores.float().cpu()

    def step(self, scans: Tensor, wanted: Tensor) -> None:
        self.optimizer.zero_grad()
        loss(self.score(scans), wanted, torch.ones(len(wanted))).backward()
        self.optimizer.step()

    def run_epoch(self, train: Examples, validation: Examples, settings: CnnSettings) -> float:
        """Return the validation loss."""
        self.epoch += 1
        decays = sum(self.epoch > round(settings.epochs * third / 3) for third in (1, 2))
        self.optimizer.param_groups[0]["lr"] = settings.learning_rate * DECAY**decays
        drawn = torch.multinomial(train.weights, len(train), replacement=True)
        self.network.train()
        for places in drawn.tensor_split(math.ceil(len(drawn) / settings.batch_size)):
            self.step(train.scans(places.tolist()), train.wanted[places])
        self.network.eval()
        with torch.no_grad():
            batches = torch.arange(len(validation)).split(settings.batch_size)
            scores = torch.cat([self.score(validation.scans(b.tolist())) for b in batches])
        latest = loss(scores, validation.wanted, validation.weights).item()
        if latest < self.best_loss:
            self.best_epoch, self.best_loss, self.best = self.epoch, latest, self.network.weights()
        return latest

    def save(self, path: Path) -> None:
        counts = torch.tensor([self.epoch, self.best_epoch, self.best_loss], dtype=torch.float64)
        parts = {"progress": {"counts": counts}, "now": self.network.weights(), "best": self.best}
        parts |= self.optimizer.state_dict()["state"]
        flat = {f"{a}/{b}": t.contiguous() for a, part in parts.items() for b, t in part.items()}
        safetensors.torch.save_file(flat, partial := path.with_suffix(".partial"))
        partial.replace(path)

    def load(self, path: Path) -> None:
        parts: dict[str, dict[str, Tensor]] = {}
        for key, tensor in safetensors.torch.load(path.read_bytes()).items():
            part, name = key.split("/")
            parts.setdefault(part, {})[name] = tensor
        epoch, best_epoch, self.best_loss = parts.pop("progress")["counts"].tolist()
        self.epoch, self.best_epoch, self.best = int(epoch), int(best_epoch), parts.pop("best")
        self.network.load_state_dict(parts.pop("now"))
        moments = {int(place): part for place, part in parts.items()}
        self.optimizer.load_state_dict(self.optimizer.state_dict() | {"state": moments})


def train_network(
    work: Workplace, settings: CnnSettings, options: FitOptions
) -> tuple[Network, int]:
    """Return the network of the best epoch, on the CPU, and that epoch."""
    name, device = options.name, choose_device(options.device)
    torch.manual_seed(options.seed)
    trainer = Trainer(Network(work.grid.shape), device, quickest_type(device))
    if work.checkpoint.exists():
        trainer.load(work.checkpoint)
        log.info("%s: resuming after epoch %d", name, trainer.epoch)
    while trainer.epoch < settings.epochs:
        # Each epoch has its own seed, so a resumed fit draws what an unbroken one would.
        torch.manual_seed(int(np.random.default_rng([options.seed, trainer.epoch]).integers(2**63)))
        if not math.isfinite(trainer.run_epoch(work.train, work.validation, settings)):
            raise InputError(
                f"{name} diverged in epoch {trainer.epoch}. Lower `cnn.learning_rate`."
            )
        trainer.save(work.checkpoint)
        progress = f"epoch {trainer.epoch} of {settings.epochs}, the best is {trainer.best_epoch}"
        log.info("%s: %s (validation loss %.3f)", name, progress, trainer.best_loss)
    trainer.network.cpu().load_state_dict(trainer.best)
    return trainer.network, trainer.best_epoch
