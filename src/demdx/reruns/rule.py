"""What the rules are written with."""

import json
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass
from functools import partial
from types import SimpleNamespace
from typing import Any, cast

from pydantic_core import to_jsonable_python
from snakemake.common.tbdstring import TBDString
from snakemake.exceptions import IncompleteCheckpointException

from demdx.fingerprints import code_hash
from demdx.reruns.receipts import SCAN_TRIES, Call, changes

STEP = "step {log:q} {params.call:q}"
SCAN_STEP = STEP + " {resources.attempt} {resources.mem_mb} {resources.runtime}"


class Step:
    """A rule's `params.call`: a function, as `module:function`, and its arguments.

    Any value may be a function of the wildcards. The wildcards themselves are arguments too, if the
    function takes them.

    Parameters
    ----------
    modules
        Modules that the function loads by name. Those that it imports are found.
    reads
        Files that count as inputs, but that no rule makes and that may be absent.
    state
        Anything else whose change should rerun the job.
    code
        Stands in for the code's hash, where the result cannot depend on the code.
    """

    def __init__(
        self,
        target: str,
        /,
        *,
        modules: Any = (),
        reads: Any = (),
        state: Any = None,
        code: str | None = None,
        **arguments: Any,
    ) -> None:
        self.target, self.code, self.arguments = target, code, arguments
        self.modules, self.reads, self.state = modules, reads, state

    def __call__(self, wildcards: Any, input: Any, output: Any) -> "_Pending":
        return _Pending(partial(self.of_job, wildcards, input, output))

    def of_job(self, wildcards: Any, input: Any, output: Any) -> Call:
        """Inputs named `after` only order the jobs; `state` says what matters about them."""
        after = input.get("after", ())
        ordering = {after} if isinstance(after, str) else set(after)
        inputs = [str(path) for path in input if path not in ordering]
        return self.bind(dict(wildcards.items()), inputs, [str(path) for path in output])

    def bind(self, wildcards: dict[str, str], inputs: list[str], outputs: list[str]) -> Call:
        names = SimpleNamespace(**wildcards)

        def value(given: Any) -> Any:
            return given(names) if callable(given) else given

        arguments = {name: value(given) for name, given in self.arguments.items()}
        modules = [self.target.partition(":")[0], *value(self.modules)]
        return Call(
            target=self.target,
            modules=modules,
            code=self.code or code_hash(*modules),
            arguments=to_jsonable_python(arguments),
            wildcards=dict(sorted(wildcards.items())),
            state=to_jsonable_python(value(self.state)),
            inputs=[*inputs, *map(str, value(self.reads))],
            outputs=outputs,
        )


@dataclass(frozen=True)
class _Pending:
    """A call as JSON. Snakemake asks for it while planning, but it is made when the job starts."""

    make: Callable[[], Call]

    def __str__(self) -> str:
        try:
            return json.dumps(vars(self.make()))
        except IncompleteCheckpointException:  # In a dry run.
            return "<not yet known>"


def needs(mem_mb: int | Callable[..., int], runtime: int) -> dict[str, Any]:
    """Return a rule's resources, which double with each retry.

    `mem_mb` may be a function of the wildcards and the input. `runtime` is in minutes.
    """

    def memory(wildcards: Any, input: Any, attempt: int) -> int | str:
        try:
            return (mem_mb(wildcards, input) if callable(mem_mb) else mem_mb) << (attempt - 1)
        except IncompleteCheckpointException:  # In a dry run, which Snakemake would crash on.
            return cast(str, TBDString())

    return {"mem_mb": memory, "runtime": lambda _, attempt: runtime << (attempt - 1)}


def scan_needs(mem_mb: int, runtime: int) -> dict[str, Any]:
    """Return the resources of a `SCAN_STEP`. The job after the last try only writes a status."""

    def of(first: int, last: int) -> Callable[..., int]:
        return lambda _, attempt: last if attempt > SCAN_TRIES else first << (attempt - 1)

    return {
        "mem_mb": of(mem_mb, 500),
        "runtime": of(runtime, 10),
        "attempt": lambda _, attempt: attempt,
    }


def outdated(rule: Any, scans: Iterable[str]) -> list[str]:
    """List the scans for which `rule` has work to do, without making a job of each.

    Snakemake spends most of a millisecond on a job, each time that it passes a checkpoint.
    """
    forced = rule in rule.workflow.dag.forcerules
    return [call.wildcards["scan"] for call in scan_calls(rule, scans) if forced or changes(call)]


def scan_calls(rule: Any, scans: Iterable[str]) -> Iterator[Call]:
    """The rule's files must be patterns with `{scan}` as the only wildcard, but for `after`."""
    after = rule.input.get("after")
    patterns = [[str(p) for p in files if p is not after] for files in (rule.input, rule.output)]
    for scan in scans:
        inputs, outputs = ([p.replace("{scan}", scan) for p in files] for files in patterns)
        yield rule.params.call.bind({"scan": scan}, inputs, outputs)
