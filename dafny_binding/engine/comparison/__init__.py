"""Two versions of a contract, compared: is the new one weaker, stronger, different or the same?

`versions` says what differs between two programs, and `verdicts` draws the conclusion. A direction is proved from the
text, by the reasoner or by Dafny (`proofs`, on the program that `copies` makes), and refuted by running both versions
(`witnesses`).
"""
