"""What Dafny believes without proof, and what rests on it.

    assumptions(symbol)                 # what one declaration, of any kind, has Dafny believe
    assumption.identity                 # what it is, whatever its line: equal across versions of a file
    excuse(assumption, trusted)         # why it is acceptable, or None

    found = reliance(world)             # holds until the world is updated
    found.rests_on(symbol)              # every assumption that a proof can reach, with no cap
    found.chain(symbol, assumption)     # the shortest way there
    found.reached()                     # those that the root file makes or rests on
    found.dependants(assumption)        # the root file's declarations that rest on it

`assumptions` has the first two, `excuses` and `reliance` the others. `attributes` reads attributes as Dafny does, and
has `has_automatic_requires`. `statements`, `emptiness` and `divergence` find particular kinds of assumption; `edges`
says where a proof can go next, and `leads` where that is not worth asking.
"""
