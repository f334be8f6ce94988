"""`handrail doctor`."""

import sys
from typing import Any

import click

from handrail.cli.install import place_options
from handrail.cli.output import emit, json_option
from handrail.context import Context
from handrail.install.doctor import examine
from handrail.install.layout import Options


@click.command()
@place_options
@json_option
def doctor(as_json: bool, **places: Any) -> None:
    """Check the installation by running it. The status is 1 if something is broken."""
    findings = list(examine(Context(), Options(**places)))
    broken = any(finding.status == "broken" for finding in findings)
    lines = (f"{finding.status:7} {finding.check:9} {finding.message}" for finding in findings)
    emit(as_json, {"ok": not broken, "findings": [finding._asdict() for finding in findings]}, lines)
    sys.exit(broken)
