"""Job arrays for Snakemake's SLURM executor, with each job's command in a file of its own.

The plugin's own arrays (2.8) never submit jobs that arrive in part of a batch, give all tasks the
first one's resources, fail a task that ends before the first, and overflow the command line beyond
a few dozen. Submitting, polling and cancelling are still the plugin's.
"""

import os
import uuid
from collections import defaultdict
from pathlib import Path
from typing import Any

from snakemake_executor_plugin_slurm import Executor
from snakemake_interface_executor_plugins.registry import ExecutorPluginRegistry


def use_array_executor() -> None:
    ExecutorPluginRegistry().get_plugin("slurm").executor = ArrayExecutor


class ArrayExecutor(Executor):  # type: ignore[misc]
    def __post_init__(self, test_mode: bool = False) -> None:
        super().__post_init__(test_mode)
        os.environ["SQUEUE_ARRAY"] = "1"  # Or a task that is cancelled while queued is never seen.
        self.commands: dict[Any, str] = {}

    def run_jobs(self, jobs: list[Any]) -> None:
        alike = defaultdict(list)
        for job in jobs:
            arrayed = not job.is_group() and not self.array_jobs.isdisjoint({"all", job.name})
            alike[(job.name, repr(dict(job.resources))) if arrayed else job].append(job)
        for group in alike.values():
            for start in range(0, len(group), self.max_array_size):
                self._submit(group[start : start + self.max_array_size])

    def format_job_exec(self, job: Any) -> str:
        return self.commands[job]

    def _submit(self, jobs: list[Any]) -> None:
        folder = Path(self.tmpdir) / uuid.uuid4().hex
        folder.mkdir()
        for task, job in enumerate(jobs, 1):
            (folder / str(task)).write_text(super().format_job_exec(job) + "\n")
            self.commands[job] = ""
        relative = os.path.relpath(folder, self.workflow.workdir_init)
        if len(jobs) == 1:
            self.commands[jobs[0]] = f"sh {relative}/1"
            self._submit_job(jobs[0])
        else:
            (folder / "task").write_text('exec sh "${0%/*}/$SLURM_ARRAY_TASK_ID"\n')
            self.commands[jobs[0]] = f"sh {relative}/task"
            self._submit_array_jobs(jobs)
