"""The language server. It converts between LSP and the library, and schedules work; it decides no finding.

It works at three speeds, and a slower one never delays a faster one:

    session.py      static rules, on the event loop, after every change
    examining.py    surface C and suggestions, after a short pause, in the process of `worker.py`
    verifying.py    Dafny, after a longer pause, in a process that the next edit ends
"""

__all__ = ["serve"]


def serve() -> int:
    """Speaks LSP on standard input and output until the client leaves, and returns the exit status."""
    import gc

    from dafny_binding.host import collector_paused
    from dafny_binding_server.preloading import preload_protocol_types

    # The worker imports this package too, and must not pay for pygls.
    with collector_paused():
        preload_protocol_types()
        from dafny_binding_server.handlers import create_server
        from dafny_binding_server.protocol.connection import run

        server = create_server()
        # What exists now lasts for ever, so no collection need pause a keystroke to look at it.
        gc.freeze()
    return run(server)
