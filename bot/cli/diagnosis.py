"""What `ci` and `triage` share: their results are prose, so there is no SARIF."""

from typing import Annotated, Literal

import typer

ProseFormatOption = Annotated[
    Literal["text", "json", "markdown"], typer.Option("--format", case_sensitive=False, help="How to print the result.")
]
