"""`clawsweep mcp`."""

import gc

import click

from clawsweep.agent.server import make_server
from clawsweep.agent.tools import Tools
from clawsweep.cli.parsing import Command
from clawsweep.cli.provider_options import provider_options
from clawsweep.cli.session import Session
from clawsweep.providers.settings import ProviderChoice


@click.command("mcp", cls=Command)
@provider_options
def command(provider: ProviderChoice) -> None:
    """Serve reviews to a coding agent over MCP, on standard input and output.

    If you have chosen a provider, it reviews. Otherwise the agent's own model does.
    """
    gc.set_threshold(700)  # Python's own; `main` raises it, which suits only a short run
    make_server(Tools(Session().open_workspace, provider)).run()
