"""`demdx doctor`: trying what a study needs from this machine, and saying what to fix."""

import re
import shutil
import tempfile
from collections.abc import Callable
from pathlib import Path

from demdx import layout
from demdx.devices import choose_device
from demdx.errors import InputError
from demdx.json_files import read_json
from demdx.machine import usable_memory_mb
from demdx.mri import engines, fsl
from demdx.mri.files import ScanFiles, scan_id
from demdx.mri.programs import PassingError, last_line, run_program
from demdx.settings import Study, read_study

LONGEST_POLL_SECONDS = 180  # The SLURM plugin's.


def doctor(config: Path) -> None:
    """Print a line for each check, and raise if any needs fixing."""
    study = read_study(config)
    with tempfile.TemporaryDirectory() as scratch:
        trial = Trial(study, Path(scratch))
        checks: dict[str, Callable[[], str]] = {
            "Memory": lambda: _memory(study),
            "Stripping": trial.strip,
            "Registration": trial.register,
            "Preparation": trial.prepare,
            "Weights": lambda: _weights(study),
            "GPU": lambda: _gpu(study),
            "SLURM": _slurm,
        }
        faults = sum(not _passes(name, check) for name, check in checks.items())
    if faults:
        raise InputError(f"{faults} of {len(checks)} checks failed.")


class Trial:
    """Takes a simulated head through the chosen tools, as far as they work."""

    def __init__(self, study: Study, scratch: Path) -> None:
        from demdx.simulate.heads import write_head

        self.study, self.scratch, self.head = study, scratch, scratch / "head.nii.gz"
        self.earlier: Path | None = None
        write_head(self.head, seed=0, atrophy={})

    def strip(self) -> str:
        tool = self.study.mri.synthstrip(gpu=self.study.device == "cuda")
        if not tool:
            return "deepbet, which is built in."
        from demdx.mri.synthstrip import strip_scan

        engines.launcher(tool.engine)
        fetched = tool.file.exists() if tool.file else engines.identity(tool)
        if not fetched:
            raise _unfetched(tool)
        described, out = self.scratch / "synthstrip.json", self.scratch / "stripped.json"
        engines.describe(tool, described)
        strip_scan(self.head, tool, described, out)
        self.earlier = _sound(out)
        return f"SynthStrip ({tool.engine}) stripped a simulated head."

    def register(self) -> str:
        if self.study.mri.registration != "flirt":
            return "Built in."
        from demdx.mri.flirt import register_scan

        described, out = self.scratch / "fsl.json", self.scratch / "registered.json"
        fsl.describe(described)
        register_scan(self.head, self.earlier, described, out)
        self.earlier = _sound(out)
        return f"FSL {read_json(described)['Version']} registered a simulated head."

    def prepare(self) -> str:
        from demdx.mri.prepare import prepare_scan

        files = ScanFiles(scan_id("trial", "1", "head", "T1w"), self.scratch)
        prepare_scan(files.scan, self.head, files.root, self.earlier)
        dice = read_json(_sound(files.status))["measures"]["dice"]
        return f"The head passed the checks (Dice {dice:.2f})."


def _unfetched(tool: engines.SynthStrip) -> InputError:
    done = run_program([engines.launcher(tool.engine), "version"])
    if done.returncode:
        return InputError(f"{tool.engine} does not work: {last_line(done.stdout)}")
    return InputError(f"{tool.image} is not here yet. Use `demdx run fetch`, then try again.")


def _passes(name: str, check: Callable[[], str]) -> bool:
    try:
        passed, finding = True, check()
    except (InputError, PassingError, OSError) as error:
        passed, finding = False, str(error)
    print(f"{'ok' if passed else 'FIX':<4} {name}: {finding}", flush=True)
    return passed


def _sound(status: Path) -> Path:
    if reason := read_json(status)["reason"]:
        raise InputError(f"A simulated head failed. {reason} Check the tool's installation.")
    return status


def _memory(study: Study) -> str:
    free, needed = usable_memory_mb() / 1000, 6.5 if study.mri.synthstrip() else 2.5
    if free < needed and not shutil.which("sbatch"):
        raise InputError(f"{free:.1f} GB is free, and a scan needs {needed}. Free some.")
    return f"{free:.1f} GB is free, and a scan needs {needed}."


def _weights(study: Study) -> str:
    if study.mri.weights == "published" and not layout.PUBLISHED_WEIGHTS.exists():
        return "The first run downloads them (411 MB). `demdx run fetch` does so ahead."
    return f"{study.mri.checkpoint or 'Untrained, for trying the pipeline only'}."


def _gpu(study: Study) -> str:
    import torch

    if choose_device(study.device).type == "cpu":
        unseen = study.device == "auto" and shutil.which("nvidia-smi")
        hint = " nvidia-smi is here, so check the driver and PyTorch's build." if unseen else ""
        return f"None is used; the CPU does the work.{hint}"
    try:
        torch.ones(8, 8, device="cuda").mm(torch.ones(8, 8, device="cuda")).sum().item()
    except RuntimeError as error:
        raise InputError(
            f"{last_line(str(error))} Mend the driver, or set `device: cpu`."
        ) from None
    return f"{torch.cuda.get_device_name()} works."


def _slurm() -> str:
    if not shutil.which("sbatch"):
        return "Not installed. Only `--profile slurm` needs it."
    done = run_program(["sbatch", "--test-only", "--time=1", "--mem=500", "--wrap=true"])
    if done.returncode:
        raise InputError(
            f"{last_line(done.stdout)} If an account or a partition is needed, set SBATCH_ACCOUNT "
            "or SBATCH_PARTITION. Only `--profile slurm` needs this."
        )
    age = re.search(r"MinJobAge\s*=\s*(\d+)", run_program(["scontrol", "show", "config"]).stdout)
    if age and 0 < int(age[1]) <= LONGEST_POLL_SECONDS:
        raise InputError(
            f"SLURM forgets a job after {age[1]} s. Run with `--slurm-status-command sacct`."
        )
    return "It would accept a job."
