"""Classical machine-learning experiments, from the command line or through `run` and `load`."""

lazy from mlcli.api import Run, load, run
lazy from mlcli.core.errors import RunError, UserError

__all__ = ["Run", "RunError", "UserError", "load", "run"]
__version__ = "0.2.0"
