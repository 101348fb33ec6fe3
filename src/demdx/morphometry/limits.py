"""The limits beyond which a measurement cannot be of a living adult's brain."""

from demdx.mri.limits import Limit

LIMITS = (
    Limit("least_jacobian", "The warp to the template folds", 0.2, low=0.001),
    Limit("intracranial_ml", "The skull's volume is impossible", 1400, low=700, high=2500),
    Limit("grey_matter_ml", "The grey matter's volume is impossible", 650, low=250, high=1200),
    Limit("white_matter_ml", "The white matter's volume is impossible", 480, low=150, high=1000),
)
