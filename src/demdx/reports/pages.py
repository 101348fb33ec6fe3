"""The templates of every page. Whatever they are given is escaped, so names stay text."""

import jinja2

PAGES = jinja2.Environment(
    loader=jinja2.PackageLoader("demdx.reports"),
    autoescape=True,
    undefined=jinja2.StrictUndefined,
    trim_blocks=True,
    lstrip_blocks=True,
)
