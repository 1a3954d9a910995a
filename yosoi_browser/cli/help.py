"""`--help`, with a command's options under headings."""

from collections import defaultdict
from typing import Any

from typer.core import TyperCommand

# An option that is not named here stands under "Options", and so comes early.
HEADINGS = {
    "What to extract": "field example root contract detail follow unique",
    "Which pages": "urls paginate max-pages max-depth max-next per-template include exclude"
    " records-at whole-domain sitemap follow-traps",
    "Running again": "refresh retry-failed fresh",
    "Finding selectors": "force model trust audit explain state-dir",
    "Browser": "timeout scroll step wait-for header proxy user-agent viewport locale headed cdp"
    " browser-arg images",
    "Signing in": "login user login-origin storage-state",
    "Recording and secrets": "record replay keep-pages keep-captures scrub keep",
    "Pace and scale": "ignore-robots concurrency per-host delay retries fast cluster workers",
    "Messages": "verbose quiet debug help",
}
HEADING_OF = {f"--{name}": heading for heading, names in HEADINGS.items() for name in names.split()}
MOST_IN_ONE_LIST = 12


class GroupedCommand(TyperCommand):
    def format_options(self, ctx: Any, formatter: Any) -> None:
        parameters = self.get_params(ctx)
        if len(parameters) <= MOST_IN_ONE_LIST:
            super().format_options(ctx, formatter)
            return
        rows = defaultdict(list)
        for parameter in parameters:
            heading = HEADING_OF.get(max(parameter.opts, key=len), "Options")
            if parameter.param_type_name == "argument":
                heading = "Arguments"
            if row := parameter.get_help_record(ctx):
                rows[heading].append(row)
        for heading in ("Arguments", "Options", *HEADINGS):
            if rows[heading]:
                with formatter.section(heading):
                    formatter.write_dl(rows[heading])
