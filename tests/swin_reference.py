"""MONAI's own Swin UNETR encoder, the slow reference for the tests and the benchmark."""

import copy

import torch
from monai.networks.nets import SwinUNETR
from monai.networks.nets.swin_unetr import PatchMerging


class OldPatchMerging(PatchMerging):
    """Joins voxels as MONAI did up to 1.4, when the published weights were trained."""

    def forward(self, x):
        corners = ["000", "100", "010", "001", "101", "010", "001", "111"]
        parts = [x[:, int(i) :: 2, int(j) :: 2, int(k) :: 2] for i, j, k in corners]
        return self.reduction(self.norm(torch.cat(parts, -1)))


def swin_unetr():
    return SwinUNETR(in_channels=1, out_channels=1, feature_size=48).eval()


def random_encoder(seed=0):
    """MONAI's encoder with weights large enough for every tensor to affect the result."""
    encoder = swin_unetr().swinViT
    generator = torch.Generator().manual_seed(seed)
    for name, parameter in encoder.requires_grad_(False).named_parameters():
        if name.endswith("bias_table"):
            mean, spread = 0, 1
        elif name.endswith("bias"):
            mean, spread = 0, 0.3
        elif "norm" in name:
            mean, spread = 1, 0.3
        else:
            mean, spread = 0, parameter[0].numel() ** -0.5
        parameter.normal_(mean, spread, generator=generator)
    return encoder


def with_old_order(encoder):
    patched = copy.deepcopy(encoder)
    for module in patched.modules():
        if isinstance(module, PatchMerging):
            module.__class__ = OldPatchMerging
    return patched


@torch.inference_mode()
def last_stage(encoder, volume):
    return encoder(volume[None, None], normalize=True)[-1][0]
