"""Classical machine-learning experiments, from the command line or through `run` and `load`."""

TYPE_CHECKING = False  # importing `typing` would take longer than all the rest of this

if TYPE_CHECKING:
    from mlcli.api import Run, load, run
    from mlcli.core.errors import RunError, UserError

__all__ = ["Run", "RunError", "UserError", "load", "run"]
__version__ = "0.2.0"


def __getattr__(name: str) -> object:
    """NumPy and the rest load on first use."""
    if name not in __all__:
        raise AttributeError(f"module 'mlcli' has no attribute '{name}'")
    from importlib import import_module

    return getattr(import_module("mlcli.api"), name)
