"""The language server. It converts between LSP and the engine, and schedules work; it decides no finding.

It works at three speeds, and a slower one never delays a faster one:

    session.py                  static rules, on the event loop, after every change
    schedulers/behaviour.py     contracts, after a short pause, in a worker process; suggestions likewise
    schedulers/verifier.py      Dafny, after a longer pause
"""

from dafny_binding.host import collector_paused, freeze_heap

__all__ = ["serve"]


def serve() -> int:
    """Speaks LSP on standard input and output until the client leaves, and returns the exit status."""
    with collector_paused():
        from dafny_binding_server.handlers import create_server
        from dafny_binding_server.protocol.connection import run

        server = create_server()
        # What exists now lasts for ever, so no collection need pause a keystroke to look at it.
        freeze_heap()
    return run(server)
