def unmeasured(scans):
    """List what a fit must wait for. `scans` is a function that names the good scans it needs."""
    raise NotImplementedError


def measured_state(scans):
    raise NotImplementedError
