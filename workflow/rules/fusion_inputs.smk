# The functions that tell fusion's rules what they need.

from demdx.models.fusion.parts import parts_of


def fit_parts(wildcards):
    """The fold's CNN is the job that listing `cnn` asks for, so neither model reruns the other."""
    if wildcards.model != "fusion":
        return []
    facts = cnn_facts(wildcards.folder)
    first = next(folder for folder in analysis_in if cnn_facts(folder) == facts)
    return parts_of(AnalysisFiles(Path(first)), wildcards.fit)


def cnn_facts(folder):
    """Analyses that are alike in these share their CNNs, whatever their tables' inputs."""
    analysis, choice = analysis_in[folder], analysis_in[folder].choice
    return choice.people, choice.conversion, choice.trains, analysis.cnn, plans()[folder].scans


def as_cnn(function):
    return lambda wildcards: function(SimpleNamespace(folder=wildcards.folder, model="cnn"))


def cnn_memory_mb(wildcards, input):
    return people_memory_mb(wildcards, input) + METHODS["cnn"].memory_mb
