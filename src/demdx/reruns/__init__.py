"""Deciding which jobs to run, from the content of files. `docs/reruns.md` explains it."""
