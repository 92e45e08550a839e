"""The Jinja templates of tables and pages. Each escapes text as its format needs."""

from functools import cache
from typing import TYPE_CHECKING, Any

from wla.text import for_latex, for_markdown

if TYPE_CHECKING:
    from jinja2 import Environment

_MATHEMATICS = str.maketrans({"±": r"$\pm$", "δ": r"$\delta$"})


def fill(name: str, /, **values: Any) -> str:
    return _environment().get_template(name).render(values)


@cache
def _environment() -> "Environment":
    import jinja2  # Late: a table that only goes to the terminal needs no template.

    environment = jinja2.Environment(
        loader=jinja2.PackageLoader("wla.render"),
        autoescape=jinja2.select_autoescape(),
        undefined=jinja2.StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
        keep_trailing_newline=True,
    )
    environment.filters["markdown"] = for_markdown
    environment.filters["latex"] = lambda text: for_latex(text).translate(_MATHEMATICS)
    return environment
