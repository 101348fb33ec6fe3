"""The first screen: what was found, and what to distrust."""

from collections.abc import Iterator

from demdx.evaluation.flags import DEMENTIA_KNOWN
from demdx.evaluation.questions import CAUSES, STAGES
from demdx.evaluation.scored import INTERNAL_SETS
from demdx.evaluation.subgroups import EVERY_SET
from demdx.reports.charts import Chart, forest
from demdx.reports.confounding import flagged
from demdx.reports.contrasts import LEADING, macro
from demdx.reports.methods import borrowed
from demdx.reports.results import Record, Results, Rows, auroc_limits, span, title

# Each metric's ideal, the limits within which it is fair, and its name in a sentence.
FAIRLY_CALIBRATED = {
    "calibration_slope": (1, 0.8, 1.25, "The calibration slope"),
    "calibration_in_the_large": (0, -0.05, 0.05, "The mean probability less the observed share"),
}
PERFECT = 0.995  # An AUROC whose whole interval is written 1.00.
_IF_CAUSE = " among people with dementia"
Point = tuple[str, str]  # A heading, and a sentence or two.


def headline(results: Results) -> Iterator[Chart]:
    points = {}
    for model in results.models:
        rows = results.shown(_by_label(results.metrics.where(set=results.sets[0], model=model)))
        points[title(model)] = {f"{r.label} ({r.positives}/{r.negatives})": span(r) for r in rows}
    if any(points.values()):
        about = "Causes are among people with dementia. Rows give positives/negatives"
        name = results.set_title(results.sets[0])
        yield forest(name, about, "AUROC, with 95% interval", points, 0.5, auroc_limits(points))


def findings(results: Results) -> Iterator[Point]:
    own = _own(results)
    stages = results.shown(own.one(label=label, metric="auroc") for label in STAGES.labels)
    listed = ", ".join(f"{_brief(row)} for {row.label}" for row in stages)
    lacking = f"Not computed: no label has {results.minimum} people in each class."
    yield results.stage_title, f"AUROC {listed}." if stages else lacking
    if results.plan.task.causes:
        row = macro(own, CAUSES)
        yield (
            "Cause, among people with dementia",
            f"Macro AUROC {_brief(row)} over {row.labels}." if row else lacking,
        )
    keys = {"label": "micro_causes", "metric": "auroc", "set": results.sets[0]}
    papers, cheap = (
        own.one(**keys),
        results.shortcuts("metrics").one(shortcut=DEMENTIA_KNOWN, **keys),
    )
    if papers and cheap:
        yield (
            "Cause, among everyone",
            f"Scored as Xue et al. do, micro AUROC is {papers.value:.2f} over {papers.labels}."
            f" Knowing only who has dementia scores {cheap.value:.2f}.",
        )
    yield from _elsewhere(results)
    for model in results.models[1:2]:
        keys = {"analysis": results.name, "reference_analysis": results.name, "model": model}
        rows = results.comparisons.where(
            set=results.sets[0], among="everyone", inputs="all", **keys
        )
        if gaps := _gaps(rows):
            yield (
                title(model),
                f"Against {title(results.models[0])}, macro AUROC differs by {gaps}.",
            )
    hidden = results.probed(results.models[0], "missing_data")
    if results.plan.scans and results.analysis.methods[results.models[0]].scans == "embed":
        gaps = _gaps(hidden.where(set=results.sets[0], removed="mri"))
        sentence = f"Hiding the scans of scanned people changes macro AUROC by {gaps}."
        yield (
            "MRI's added value",
            sentence if gaps else "Not computed: too few held-out people were scanned.",
        )


def doubts(results: Results, scans_used: bool) -> Iterator[Point]:
    for shortcut, rows in flagged(results).by("shortcut").items():
        places = "; ".join(
            ", ".join(
                f"{r.label} ({r.value:.2f} against {r.model_value:.2f})" for r in some.records
            )
            + _where(name)
            for name, some in rows.by("set").items()
        )
        yield "A shortcut comes near the model", f"AUROC from {shortcut} alone: {places}."
    yield from _borrowed_doubts(results)
    yield from _design_doubts(results, scans_used)
    areas = _by_label(_own(results))
    thin: dict[str, list[str]] = {}
    for row in areas:
        if reason := results.obstacle(row):
            thin.setdefault(reason + _IF_CAUSE * (row.label in CAUSES.labels), []).append(row.label)
    if thin:
        yield "Not judged", " ".join(f"{', '.join(some)}: {why}." for why, some in thin.items())
    if weak := [row.label for row in results.shown(areas) if row.low <= 0.5]:
        yield "Not shown to beat chance", f"{', '.join(weak)}."
    if perfect := [row.label for row in results.shown(areas) if row.low > PERFECT]:
        yield (
            "Too good",
            f"{', '.join(perfect)}: the classes are all but fully separated. An input may restate"
            " the diagnosis, or have decided who was enrolled, and the interval is too narrow.",
        )
    for metric, (ideal, low, high, sentence) in FAIRLY_CALIBRATED.items():
        faults = []
        for name, rows in results.metrics.where(model=results.models[0]).by("set").items():
            off = [
                f"{row.label} ({row.value:.2f})"
                for row in results.shown(_by_label(rows, metric))
                if not (row.low <= ideal <= row.high or low <= row.value <= high)
            ]
            faults += [", ".join(off) + _where(name)] * bool(off)
        if faults:
            yield "Miscalibrated", f"{sentence} should be {ideal}: {'; '.join(faults)}."


def _where(set_name: str) -> str:
    return "" if set_name in INTERNAL_SETS else f" in {set_name}"


def _borrowed_doubts(results: Results) -> Iterator[Point]:
    for model, parent in results.analysis.untouched.items():
        if parent.folder.manifest.simulated:
            yield (
                "Trained on simulated people",
                f"The model {parent.stem} learnt from invented people.",
            )
        for cohort, rows in results.probed(model, "shift").by("cohort").items():
            lacking, moved = len(borrowed.missing(rows)), len(borrowed.shifted(rows))
            if lacking or moved:
                yield (
                    f"The inputs of {parent.stem} differ in {cohort}",
                    f"Of {len(rows.records)}, {lacking} are missing and {moved} have shifted.",
                )


def _design_doubts(results: Results, scans_used: bool) -> Iterator[Point]:
    if results.plan.training_people and not results.plan.overlap_ruled_out:
        yield (
            "Overlap between cohorts was not ruled out",
            "Someone who is in two of them may have been both trained and tested on.",
        )
    if scans_used and results.embeds and results.study.mri.weights == "untrained":
        yield "Untrained image encoder", "Its weights are random, so this is not what MRI can add."
    if cautions := [variable.name for variable in results.plan.variables if variable.caution]:
        yield (
            "Flattering inputs",
            f"These restate the diagnosis, the referral or the calendar: {', '.join(cautions)}.",
        )
    for model, method in results.analysis.methods.items():
        if own := [variable.name for variable in results.plan.spare_among(method.also_reads)]:
            yield (
                f"{title(model)}: inputs of its own",
                f"It alone read {', '.join(own)}, which the diagnosis may have rested on.",
            )
    unlearnt = [
        variable.name
        for variable in results.plan.variables
        if variable.name.removeprefix(f"{variable.base_name}@") in results.sets[1:]
        and variable.name != variable.base_name
    ]
    if unlearnt:
        yield (
            "External people were scored without their assays",
            f"No training person has {', '.join(unlearnt)}. List an assay under `pool` if its"
            " scale is the same in every cohort.",
        )
    if results.analysis.people.visit == "xue" and results.analysis.task == "diagnosis":
        yield (
            "Visits were chosen by diagnosis",
            "Cases are late, and converters never count as MCI.",
        )
    if set(results.sets) <= set(INTERNAL_SETS):
        yield "No external cohort", "Nothing here says how the model does at another clinic."


def _elsewhere(results: Results) -> Iterator[Point]:
    sets = results.table("subgroups").where(set=EVERY_SET, model=results.models[0]).by("group")
    first = _where(results.sets[0]) or " internally"
    for name in results.sets[1:]:
        parts = []
        for family in LEADING:
            there, here = (macro(sets[one], family) for one in (name, results.sets[0]))
            if there:
                inside = f", against {here.value:.2f}{first}" if here else ""
                parts.append(f"{_brief(there)} over {there.labels}{inside}")
        lacking = f"Not computed: no shared label has {results.minimum} people in each class."
        yield results.set_title(name), f"Macro AUROC {'; '.join(parts)}." if parts else lacking


def _own(results: Results) -> Rows:
    return results.metrics.where(set=results.sets[0], model=results.models[0])


def _by_label(rows: Rows, metric: str = "auroc") -> list[Record]:
    found = (rows.one(label=label, metric=metric + f.suffix) for f in LEADING for label in f.labels)
    return [row for row in found if row]


def _brief(row: Record) -> str:
    return f"{row.value:.2f} ({row.low:.2f}\N{EN DASH}{row.high:.2f})"


def _gaps(rows: Rows) -> str:
    return " and ".join(
        f"{row.difference:+.3f} ({row.difference_low:+.3f} to {row.difference_high:+.3f})"
        f" over {row.labels}"
        for row in (macro(rows, family) for family in LEADING)
        if row
    )
