"""The limits beyond which a measurement is rejected. They leave room for the gravest atrophy."""

from demdx.mri.limits import Limit

PLAUSIBLE_ML = {  # least, usual, greatest
    "intracranial": (700, 1400, 2500),
    "grey_matter": (250, 650, 1200),
    "white_matter": (150, 480, 1000),
    "csf": (40, 250, 1200),
    "hippocampus_left": (0.5, 4, 8),
    "hippocampus_right": (0.5, 4, 8),
    "lateral_ventricle_left": (0.3, 10, 300),
    "lateral_ventricle_right": (0.3, 10, 300),
}
LIMITS = (
    Limit("least_jacobian", "The warp to the template folds", 0.2, low=0.001),
    *(
        Limit(f"{name}_ml", "A volume is impossible for an adult", usual, low, high)
        for name, (low, usual, high) in PLAUSIBLE_ML.items()
    ),
)
