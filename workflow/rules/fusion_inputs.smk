# The functions that tell fusion's rules what they need.

from types import SimpleNamespace

from demdx.models.fusion.parts import parts_of


def fit_parts(wildcards):
    """The fold's CNN is the job that listing `cnn` asks for, so neither model reruns the other."""
    if wildcards.model != "fusion":
        return []
    return parts_of(AnalysisFiles(Path(wildcards.folder)), wildcards.fit)


def as_cnn(function):
    return lambda wildcards: function(SimpleNamespace(folder=wildcards.folder, model="cnn"))


def cnn_memory_mb(wildcards, input):
    return people_memory_mb(wildcards, input) + METHODS["cnn"].memory_mb
