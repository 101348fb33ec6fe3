# From the repository's root: docker build --file containers/Dockerfile --tag demdx .
# BASE needs bash, and Python 3.11 or newer with venv.
ARG BASE=python:3.11-slim-bookworm
FROM ${BASE}

# For a site with its own certificates, package index or folder of wheels.
ARG PIP_CERT
ARG PIP_EXTRA_INDEX_URL
ARG PIP_FIND_LINKS

COPY pyproject.toml README.md LICENSE envs/constraints.txt /source/
COPY src /source/src
COPY workflow /source/workflow
RUN python3 -m venv /opt/demdx \
    && /opt/demdx/bin/pip install --no-cache-dir --constraint /source/constraints.txt /source \
    && rm -r /source

# Any user may run it, with no home folder.
ENV PATH=/opt/demdx/bin:/usr/local/bin:/usr/bin:/bin XDG_CACHE_HOME=.snakemake/cache LANG=C.UTF-8
WORKDIR /study
ENTRYPOINT ["demdx"]
CMD ["run"]
