"""Choosing between the CPU and a GPU."""

from typing import TYPE_CHECKING, Literal

from demdx.errors import InputError

if TYPE_CHECKING:
    import torch

Device = Literal["auto", "cpu", "cuda"]


def choose_device(name: Device) -> "torch.device":
    """Return the device that the `device` setting asks for; `auto` takes a GPU if there is one."""
    import torch  # The settings import this module, and must load quickly.

    if name == "cpu":
        return torch.device("cpu")
    if name == "cuda" and not torch.cuda.is_available():
        raise InputError("The settings say `device: cuda`, but PyTorch finds no GPU. Use `auto`.")
    return torch.device("cuda" if torch.cuda.is_available() else "cpu")
