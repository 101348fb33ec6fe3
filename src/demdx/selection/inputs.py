"""Which variables an analysis gives to its models."""

from collections.abc import Sequence

from demdx.errors import InputError
from demdx.tables.dictionary import Variable, uds_variables
from demdx.validation import Strict, suggest

MRI = Variable("mri", "mri")
OFF_GROUPS = (
    *("cdr", "conditions", "findings", "genotype", "measurements", "neuropathology"),
    *("judged_symptoms", "npiq_presence", "visit"),
)
NEVER_GROUPS = ("diagnosis", "follow_up")


class InputSettings(Strict):
    """Names of variables or groups: start from `only` or the defaults, then `add`, then `drop`."""

    only: list[str] | None = None
    add: list[str] = []
    drop: list[str] = []

    def reason_against(self, variable: Variable) -> str | None:
        """Say why `variable` is not an input, or return None if it is one."""
        if variable.group in NEVER_GROUPS:
            return f"never an input (group: {variable.group})"
        if _names(variable).intersection(self.drop):
            return "dropped by `inputs.drop`"
        if _names_that_turn_on(variable).intersection(self.add + (self.only or [])):
            return None
        if variable.caution:
            return f"off by default (caution: {variable.caution})"
        if self.only is not None:
            return "not in `inputs.only`"
        return f"off by default (group: {variable.group})" if variable.group in OFF_GROUPS else None

    def adding(self, names: Sequence[str], variables: Sequence[Variable]) -> "InputSettings":
        """Also turn on those of `names` that are among `variables`, unless `only` is set."""
        more = [variable.name for variable in variables if variable.name in names]
        return self if self.only is not None else self.model_copy(update={"add": self.add + more})

    def check_names(self, variables: Sequence[Variable]) -> None:
        known = {name for one in (MRI, *uds_variables(), *variables) for name in _names(one)}
        for name in [*(self.only or []), *self.add, *self.drop]:
            if name not in known:
                hint = suggest(name, sorted(known, key=lambda name: (name.isupper(), name)))
                raise InputError(f"`inputs` names '{name}', which is no variable or group. {hint}")


def _names(variable: Variable) -> set[str]:
    return _names_that_turn_on(variable) | {variable.group}


def _names_that_turn_on(variable: Variable) -> set[str]:
    """A variable marked with a caution does not come with its group: it must be asked for."""
    if variable.caution:
        return {variable.name, variable.caution, "caution"}
    flag = [variable.test, "unable"] if variable.test else []
    return {variable.name, variable.base_name, variable.group, *flag}
