"""How each UDS input is drawn in the simulation: its scale, its usual value and its domain."""

import re
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from demdx.arrays import Floats
from demdx.selection.inputs import InputSettings
from demdx.tables.dictionary import Definition, definitions

# The first pattern that matches a variable's name or group gives its domain.
DOMAIN_OF = {
    "age": "NACCAGE",
    "memory": "NACCMMSE|NACCMOCA|MMSEOR..|LOGIMEM|MEMUNITS|CRAFT(VRS|DRE)|MOCA(RECN|OR..)|MEMPROB",
    "executive": "TRAIL[AB]|WAIS|DIGIB|DIGBACCT|MOCA(TRAI|SER7|ABST)",
    "language": "BOSTON|MINTTOTS|ANIMALS|VEG|UDSVERFC|MOCANAMI",
    "spatial": "PENTAGON|UDSBENTC|MOCA(CUBE|CLO.)|CORTVIS.",
    "function": "faq|INDEPEND",
    "psychosis": "DELSEV|HALLSEV|NITESEV|RBD|NACCAPSY",
    "mood": "DEPDSEV|ANXSEV|DEP2YRS|NACCADEP|NACCGDS|EMPTY|HOPELESS",
    "behaviour": "(AGIT|ELAT|APA|DISN|IRR|MOT|APP)SEV",
    "gait": "GAIT|GAITDIS|GAITNPH|POSTINST|POSSTAB|INCONTU",
    "parkinsonism": "PD|NACCPDMD|PARKSIGN|BRADY.*|RIG(ID.|DUP..)|SLOWING.|FACEXP|TAPS..",
    "vascular": "CBSTROKE|CBTIA|HYPERTEN|HACHIN|STEPWISE|CVDSIGNS|CVDMOT.|FOCLDEF|BPSYS",
    "systemic": "ALCOHOL|ABUSOTHR|B12DEF|THYROID|NACCAMD",
    "injury": "TBI|NACCTBI|TBIEXTEN|TRAUM(EXT|CHR)",
    "neurological": "MYOCL.T|ATAX.|SEIZURES|OTHNEUR|NCOTHR",
}
# From the healthiest value to the worst, and how far along a healthy person is.
SCALES = {
    "NACCAGE": (45, 100, 0.45),
    "EDUC": (22, 6, 0.4),
    "SEX": (1, 2, 0.57),
    "HEIGHT": (54, 78, 0.5),
    "WEIGHT": (80, 280, 0.4),
    "NACCBMI": (15, 45, 0.4),
    "BPSYS": (80, 200, 0.42),
    "BPDIAS": (40, 110, 0.5),
    "HRATE": (40, 110, 0.4),
    "ANIMALS": (32, 0, 0.35),
    "VEG": (24, 0, 0.35),
    "UDSVERFC": (24, 0, 0.35),
    "WAIS": (70, 0, 0.3),
    "TRAILA": (15, 150, 0.1),
    "TRAILB": (30, 300, 0.18),
    "LOGIMEM": (20, 0, 0.3),
    "MEMUNITS": (20, 0, 0.35),
    "CRAFTVRS": (32, 0, 0.3),
    "CRAFTDRE": (22, 0, 0.3),
    "NACCMMSE": (30, 0, 0.035),
}
# Most people have a variable's first code, unless it has a code for "none" or is listed here.
NONE, COMMONEST = (8, 88), {"HANDED": (2,)}
MOST_TRIALS = 12  # A wider scale is drawn in this many bands, so that people differ enough.


@dataclass(frozen=True)
class Finding:
    """A binomial count of `trials`, shown as one of `values`, of which the first is the best."""

    definition: Definition
    values: Floats
    usual: float  # The chance in each trial, for a healthy person.
    domain: str | None

    @property
    def name(self) -> str:
        return self.definition.variable.name

    @property
    def trials(self) -> int:
        return len(self.values) - 1 if len(self.values) <= 33 else MOST_TRIALS

    def show(self, counts: NDArray[np.int64], random: np.random.Generator) -> Floats:
        """Pick a value within each count's band, so that the value tells the count and no more."""
        edges = np.linspace(0, len(self.values), self.trials + 2).round().astype(int)
        return self.values[random.integers(edges[counts], edges[counts + 1])]


def findings() -> list[Finding]:
    """Describe every input that is on by default."""
    defaults = InputSettings()
    return [_finding(d) for d in definitions().values() if not defaults.reason_against(d.variable)]


def _finding(definition: Definition) -> Finding:
    name, group = definition.variable.name, definition.variable.group
    domains = (d for d, p in DOMAIN_OF.items() if re.fullmatch(p, name) or re.fullmatch(p, group))
    domain = next(domains, None)
    if definition.codes and name not in SCALES:
        commonest = COMMONEST.get(name, NONE)
        codes = sorted(definition.codes, key=lambda code: code not in commonest)
        return Finding(definition, np.array(codes), 0.1 / (len(codes) - 1) ** 0.5, domain)
    ends = (definition.low, definition.high)
    best, worst, usual = SCALES.get(name, (*ends[:: -1 if group == "neuropsychology" else 1], 0.1))
    return Finding(definition, np.linspace(best, worst, int(abs(worst - best)) + 1), usual, domain)
