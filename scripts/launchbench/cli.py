"""The `launchbench` command."""

import io
import sys
from typing import Annotated, Any, NoReturn

import typer

from launchbench import __version__
from launchbench.commands.advise import advise
from launchbench.commands.compare import compare
from launchbench.commands.plot import plot
from launchbench.commands.profile import ProfileCommand, profile
from launchbench.commands.report import report
from launchbench.commands.run import run
from launchbench.commands.selfcheck import selfcheck
from launchbench.commands.trace import trace
from launchbench.errors import ExitStatus, LaunchbenchError
from launchbench.show.text import printable

app = typer.Typer(
    add_completion=False,
    pretty_exceptions_enable=False,
    rich_markup_mode=None,
    context_settings={"help_option_names": ["-h", "--help"]},
)

# Typer has no public name for it.
USAGE_ERROR: Any = typer.BadParameter.__base__


def _print_version(asked: bool) -> None:
    if asked:
        typer.echo(f"launchbench {__version__}")
        raise typer.Exit


@app.callback()
def _launchbench(
    _version: Annotated[
        bool,
        typer.Option(
            "--version", callback=_print_version, is_eager=True, help="Print the version."
        ),
    ] = False,
) -> None:
    """Measure what a CUDA kernel launch costs."""


for command in (run, plot, report, compare, selfcheck, advise, trace):
    app.command()(command)
app.command(cls=ProfileCommand)(profile)


def main() -> None:
    # A name that the terminal cannot show must not lose the findings.
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(errors="backslashreplace")
    try:
        # Not standalone, which would wrap a usage error in several lines of help.
        sys.exit(app(sys.argv[1:] or ["--help"], prog_name="launchbench", standalone_mode=False))
    except LaunchbenchError as error:
        _stop(str(error), error.status)
    except OSError as error:
        _stop(str(error), ExitStatus.BAD_INPUT)
    except USAGE_ERROR as error:
        _stop(error.format_message(), ExitStatus.BAD_INPUT)


def _stop(message: str, status: ExitStatus) -> NoReturn:
    typer.echo(f"launchbench: {printable(message)}", err=True)
    sys.exit(status)
