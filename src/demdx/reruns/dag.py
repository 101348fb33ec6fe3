"""Snakemake's graph of jobs, with receipts in the place of dates.

Snakemake still plans and schedules. This is the only module that knows its internals.
"""

import fcntl
from contextlib import suppress
from itertools import chain
from pathlib import Path
from typing import Any

import snakemake.workflow
from snakemake.dag import DAG
from snakemake.io import IOFile
from snakemake.jobs import Job
from snakemake.logging import logger
from snakemake.persistence import ParamsChange
from snakemake.settings.types import RerunTrigger

from demdx.layout import STEPS, VERSIONS
from demdx.machine import usable_memory_mb
from demdx.reruns.receipts import Changes, changes, receipt_path


def use_receipts(workflow: Any) -> None:
    """Call this from a Snakefile whose inputs are all `ancient`, so that dates decide nothing."""
    if workflow.is_main_process:
        snakemake.workflow.DAG = ExactDag


class ExactDag(DAG):  # type: ignore[misc]
    async def init(self, progress: bool = False) -> None:
        self.ignore_incomplete = True  # An unfinished job has no receipt.
        # The list of a job's inputs holds only the scans with work to do, and so it changes.
        ignored = {RerunTrigger.INPUT, RerunTrigger.SOFTWARE_ENV}
        self.workflow.dag_settings.rerun_triggers = set(self.workflow.rerun_triggers) - ignored
        if self.workflow.local_exec:
            self._fit_this_machine()
        self._clear_stale_lock()
        await super().init(progress)

    async def update_needrun(self, create_inventory: bool = False) -> None:
        """Add the jobs that differ from their receipts, and all that follow a job which may run."""
        self._running -= self._ready_jobs  # Snakemake would lose a job that awaits its retry.
        for job in self.jobs:
            if not self.finished(job) and job not in self._running:
                self.reason(job).clear()
        await super().update_needrun(create_inventory)
        allowed = self.rules_allowed_for_needrun
        for job in chain.from_iterable(self.toposorted()):
            if self.finished(job) or (allowed and job.rule.name not in allowed):
                continue
            earlier = [one for one in self.dependencies[job] if self.needrun(one)]
            if self._give_reason(job, earlier):
                self._needrun.add(job)
                self._n_until_ready[job] = len(earlier)
                if job.is_checkpoint:
                    self.checkpoint_jobs.add(job)
        if awaited := self._checkpoints_before_until():
            self._needrun &= set(self.bfs(self.dependencies, *awaited))
        self._len = len(self._finished | self._needrun)

    def set_until_jobs(self) -> None:
        if not self._checkpoints_before_until():
            super().set_until_jobs()

    async def update_checkpoint_dependencies(self, jobs: Any = None) -> bool:
        """Go on until no job waits for a checkpoint that has nothing to do."""
        updated: bool = await super().update_checkpoint_dependencies(jobs)
        while (updated or jobs is None) and (passed := self._passed_checkpoints()):
            updated |= await super().update_checkpoint_dependencies(passed)
        return updated

    async def finish(self, job: Job, update_checkpoint_dependencies: bool = True) -> bool:
        """Pass over the jobs that follow, if this one wrote what they had read before."""
        ready: bool = await super().finish(job, update_checkpoint_dependencies)
        for follower in [] if self.workflow.dryrun else list(self.depending.get(job, ())):
            if follower in self.ready_jobs and self._stands(follower):
                logger.info(f"No need to run {follower.rule} for {follower.output[0]} again.")
                self.workflow.scheduler.finished_jobs += 1
                self.register_running({follower})
                await self.finish(follower)
        return ready

    def step_outputs(self) -> set[str]:
        """Name each job that leaves a receipt by its first output."""
        return {str(job.output[0]) for job in self.jobs if _is_step(job)}

    def _give_reason(self, job: Job, earlier: list[Job]) -> bool:
        reason = self.reason(job)
        reason.updated_input_run.update(_awaited(job), *map(self.dependencies[job].get, earlier))
        if not reason and _is_step(job) and (changed := _changes(job)):
            reason.missing_output.update(job.output if changed.outputs else ())
            reason.updated_input.update(f for f in job.input if f in changed.inputs)
            reason.code_changed = changed.code
            if changed.settings or (changed.inputs and not reason):
                now = ", ".join(changed.inputs) or "other settings, files or tools"
                reason.params_changed = ParamsChange(only_new={now})
        if job in self.targetjobs and job.is_norun and not (reason or self._recorded()):
            reason.missing_output.add(IOFile(str(VERSIONS), job.rule))  # The run's end writes it.
        reason.forced = self._is_forced(job)
        return bool(reason)

    def _is_forced(self, job: Job) -> bool:
        by_rule = job.rule in self.forcerules and job not in self.omitforce
        return by_rule or not self.forcefiles.isdisjoint(job.output)

    def _stands(self, job: Job) -> bool:
        return _is_step(job) and not self._is_forced(job) and not _changes(job)

    def _recorded(self) -> bool:
        """Whether the provenance covers these steps. The last run may have had a smaller target."""
        from pyarrow.parquet import ParquetFile

        if not (VERSIONS.exists() and STEPS.exists()):
            return False
        recorded = ParquetFile(STEPS).read(["output"])["output"].to_pylist()
        return self.step_outputs().issubset(recorded)

    def _checkpoints_before_until(self) -> set[Job]:
        """Those that may be hiding the jobs named by `--until`. Snakemake would run nothing."""
        if not (self.untilrules or self.untilfiles) or any(map(self.in_until, self.jobs)):
            return set()
        return self._awaited_checkpoints()

    def _passed_checkpoints(self) -> set[Job]:
        return {
            job
            for job in self._awaited_checkpoints()
            if self.finished(job) or not self.needrun(job)
        }

    def _awaited_checkpoints(self) -> set[Job]:
        return {
            earlier
            for job in self.jobs
            if (awaited := _awaited(job))
            for earlier, files in self.dependencies[job].items()
            if not awaited.isdisjoint(files)
        }

    def _fit_this_machine(self) -> None:
        if not {"mem", "mem_mb", "mem_mib"} & set(self.workflow.global_resources.keys()):
            self.workflow.register_resource("mem_mb", usable_memory_mb())
        if scheduling := self.workflow.scheduling_settings:
            scheduling.subsample = scheduling.subsample or 200  # The solver is slow on thousands.

    def _clear_stale_lock(self) -> None:
        """Hold a lock that dies with this process. If nobody held it, Snakemake's is left over."""
        persistence = self.workflow.persistence
        self._alive = (persistence.path / "demdx.lock").open("a+")
        with suppress(OSError):  # Another run is alive, or the file system cannot tell.
            fcntl.flock(self._alive, fcntl.LOCK_EX | fcntl.LOCK_NB)
            for lock in persistence.path.glob("locks/*.lock"):
                lock.unlink()
        with suppress(OSError):
            fcntl.flock(self._alive, fcntl.LOCK_SH)


def _is_step(job: Job) -> bool:
    return job.rule.params.get("call") is not None


def _awaited(job: Job) -> set[str]:
    """The checkpoints' outputs that stand in for inputs not yet known."""
    return {path for path in job.input if path.flags.get("checkpoint_target")}


def _changes(job: Job) -> Changes | None:
    if not Path(receipt_path(job.output[0])).exists():  # Spares a first run from making each call.
        return Changes(outputs=tuple(job.output))
    return changes(job.rule.params.call.of_job(job.wildcards, job.input, job.output))
