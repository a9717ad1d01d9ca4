"""The one way from sources and options to a typed result, a surface at a time.

    surfaces = analyse(loaded)                              # B: binding, and the static rules
    surfaces = surfaces.with_behaviour(read_tests, search)  # C: the contracts, run
    surfaces = surfaces.with_verification(loaded, options)  # A: Dafny
    report(surfaces)                                        # plain values, which `to_json` writes

`slower_surfaces` takes the middle steps, and `batch` takes all for many files. The server takes them on its own
schedule, with `editor/`. The engine owns the choice of tests, seed and budget, and what a crash means.
"""
