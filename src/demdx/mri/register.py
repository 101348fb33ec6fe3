"""Affine registration of a stripped brain to the template, with 12 degrees of freedom.

The measure is the correlation ratio: the share of the scan's variance that is explained by the
template's intensity, in 16 bins. It assumes no particular contrast, so it serves every sequence.
A search over all rotations gives a few starts, and L-BFGS refines them from coarse to fine.
"""

from dataclasses import dataclass
from functools import cache

import numpy as np
import torch
from scipy.optimize import minimize
from scipy.spatial.transform import Rotation

from demdx.mri.resampling import interpolate
from demdx.mri.template import load_template
from demdx.mri.volume import Matrix, Volume, matrix, move

BINS = 16
RADIUS_MM = 40  # Scales the linear parameters to move a typical point as far as the shifts do.
SEARCH_STEP_DEGREES = 22.5
SEARCH_POINTS = 600
STARTS = 6
COARSE = (4.0, 5_000)  # blur in mm, and points sampled
FINE = (1.0, 80_000)


@dataclass(frozen=True)
class Level:
    """A blurred brain, and template points with their intensity bins to compare it at."""

    brain: Volume
    points: Matrix
    bins: torch.Tensor

    def keep(self, chosen: slice | np.ndarray) -> "Level":
        return Level(self.brain, self.points[chosen], self.bins[chosen])

    def fit(self, to_scan: torch.Tensor) -> torch.Tensor:
        """Score one or many transforms from template to scan, from 0 (unrelated) to 1."""
        to_unit = (torch.from_numpy(self.brain.world_to_unit()) @ to_scan)[..., :3, :].float()
        points = torch.from_numpy(self.points).float() @ to_unit[..., :3].mT
        values = interpolate(torch.from_numpy(self.brain.data), points + to_unit[..., None, :, 3])
        return correlation_ratio(values, self.bins)


def register(brain: Volume) -> Matrix:
    """Return the transform from the scan's millimetres to the template's.

    `brain` is 0 outside the brain and positive inside, and keeps the scan's field of view.
    """
    coarse, fine = _levels(brain)
    _, to_scan = _best_start(coarse, brain)
    # Which points are in view depends on the transform, so the coarse level settles that first.
    for level, (blur, _) in ((coarse, COARSE), (coarse, COARSE), (fine, FINE)):
        _, to_scan = refine(in_view(level, to_scan, brain, 2 * blur), to_scan, iterations=60)
    return np.linalg.inv(to_scan).astype(np.float64)


def register_roughly(brain: Volume) -> tuple[float, Matrix]:
    """Return the fit, from 0 to 1, and the transform that the search alone reaches."""
    fit, to_scan = _best_start(_levels(brain)[0], brain)
    return fit, np.linalg.inv(to_scan).astype(np.float64)


def correlation_ratio(values: torch.Tensor, bins: torch.Tensor) -> torch.Tensor:
    """Return the share of the variance along the last axis that lies between the bins."""
    centred = values.double() - values.mean(-1, keepdim=True)
    sums = centred.new_zeros(*values.shape[:-1], BINS).index_add(-1, bins, centred)
    between = (sums**2 / torch.bincount(bins, minlength=BINS).clamp(min=1)).sum(-1)
    return between / (centred**2).sum(-1).clamp(min=1e-12)


def intensity_bins(values: np.ndarray) -> torch.Tensor:
    """Sort intensities into equal steps from 0 to the greatest."""
    return torch.from_numpy(values / values.max() * BINS).long().clamp(max=BINS - 1)


def _pyramid(brain: Volume) -> tuple[Volume, Volume]:
    """Return the coarse and the fine blur of a brain, without its empty surroundings.

    The coarse one has the outline added. Huge ventricles would otherwise look like background,
    and the brain could fit as well upside down.
    """
    tight = brain.crop(brain.box_around(brain.data > 0, 0))
    small = tight.thin(2)
    outlined = Volume(small.data / tight.data.max() + (small.data > 0), small.affine)
    return _spread(outlined, COARSE[0]), _spread(tight, FINE[0])


def _spread(volume: Volume, sigma: float) -> Volume:
    """Blur by `sigma` mm on a grid that is widened to hold the blur."""
    spare = np.ceil(3 * sigma / volume.spacing).astype(int)
    padded = np.pad(volume.data, [(size, size) for size in spare])
    return Volume(padded, volume.affine @ matrix(np.eye(3), -spare)).smooth(sigma)


@cache
def _template_samples() -> list[tuple[Matrix, torch.Tensor]]:
    """Draw each level's fixed points from the template's brain and a shell around it."""
    coarse, fine = _pyramid(load_template())
    near = np.argwhere(coarse.data > 0.02 * coarse.data.max())
    random = np.random.default_rng(0)
    samples = []
    for blurred, (_, count) in ((coarse, COARSE), (fine, FINE)):
        # In storage order, so that neighbours in the list are neighbours in memory.
        chosen = near[np.sort(random.choice(len(near), count, replace=False))]
        points = move(coarse.affine, chosen + random.uniform(-0.5, 0.5, chosen.shape))
        unit = torch.from_numpy(move(blurred.world_to_unit(), points)).float()
        values = interpolate(torch.from_numpy(blurred.data), unit)
        samples.append((points, intensity_bins(values.numpy())))
    return samples


def _levels(brain: Volume) -> list[Level]:
    pairs = zip(_pyramid(brain), _template_samples(), strict=True)
    return [Level(blurred, points, bins) for blurred, (points, bins) in pairs]


def _centre_and_size(brain: Volume) -> tuple[Matrix, float]:
    """Return the centre of a brain's voxels, and their root mean square distance from it."""
    inside = brain.data > 0
    centre, variance = np.empty(3), np.empty(3)
    for axis in range(3):
        counts = inside.sum(axis=tuple({0, 1, 2} - {axis}))
        indices = np.arange(len(counts))
        centre[axis] = np.average(indices, weights=counts)
        variance[axis] = np.average((indices - centre[axis]) ** 2, weights=counts)
    return move(brain.affine, centre), float(np.sqrt(variance @ brain.spacing**2))


def _best_start(level: Level, brain: Volume) -> tuple[float, Matrix]:
    fits = [refine(level, start, iterations=15) for start in _search(level, brain)]
    return max(fits, key=lambda fit: fit[0])


def _search(level: Level, brain: Volume) -> list[Matrix]:
    """Match centres and sizes, try every rotation, and return the best few that differ."""
    steps = np.arange(-180, 181, SEARCH_STEP_DEGREES)
    vectors = np.stack(np.meshgrid(steps, steps, steps), axis=-1).reshape(-1, 3)
    turns = Rotation.from_rotvec(vectors[np.linalg.norm(vectors, axis=1) <= 180], degrees=True)
    centre, size = _centre_and_size(brain)
    template_centre, template_size = _centre_and_size(load_template())
    linears = turns.as_matrix() * size / template_size
    poses = np.tile(np.eye(4), (len(turns), 1, 1))
    poses[:, :3, :3], poses[:, :3, 3] = linears, centre - linears @ template_centre
    few = level.keep(slice(None, None, len(level.points) // SEARCH_POINTS))
    scores = torch.cat([few.fit(part) for part in torch.from_numpy(poses).split(128)]).numpy()
    starts = []
    for _ in range(STARTS):
        best = int(scores.argmax())
        starts.append(poses[best])
        scores[(turns * turns[best].inv()).magnitude() < np.radians(2 * SEARCH_STEP_DEGREES)] = -1
    return starts


def in_view(level: Level, to_scan: Matrix, brain: Volume, margin: float) -> Level:
    """Keep the points `margin` mm inside the field of view, so a cut-off brain is not stretched."""
    reach = 1 - 2 * margin / (brain.spacing * brain.data.shape)[::-1]
    seen = (np.abs(move(brain.world_to_unit() @ to_scan, level.points)) < reach).all(axis=1)
    return level.keep(np.flatnonzero(seen)) if seen.mean() > 0.25 else level


def refine(
    level: Level, start: Matrix, iterations: int, rigid: bool = False
) -> tuple[float, Matrix]:
    """Climb from `start` to the nearest best fit; return that fit and its transform."""
    normalize = matrix(np.eye(3) / RADIUS_MM, -level.points.mean(axis=0) / RADIUS_MM)
    base, direction = torch.from_numpy(start), torch.from_numpy(normalize)

    def transform(step: torch.Tensor) -> torch.Tensor:  # `step` is in millimetres
        change = step.reshape(3, 4)
        if rigid:
            turn = torch.matrix_exp((change[:, :3] - change[:, :3].T) / RADIUS_MM)
            change = torch.cat([(turn - torch.eye(3)) * RADIUS_MM, change[:, 3:]], dim=1)
        return base + base[:, :3] @ change @ direction

    def cost(parameters: Matrix) -> tuple[float, Matrix]:
        step = torch.tensor(parameters, requires_grad=True)
        with torch.enable_grad():
            loss = 1 - level.fit(transform(step))
        return loss.item(), torch.autograd.grad(loss, step)[0].numpy()

    options = {"maxiter": iterations, "ftol": 1e-7, "gtol": 1e-6, "maxcor": 20}
    found = minimize(cost, np.zeros(12), jac=True, method="L-BFGS-B", options=options)
    return 1 - found.fun, transform(torch.from_numpy(found.x)).numpy()
