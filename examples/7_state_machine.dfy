// Dafny proves every lemma here, and none of them shows that the lock is safe.

datatype Lock = Lock(held: bool, epoch: nat)

predicate Safe(s: Lock) { s.held ==> s.epoch > 0 }

predicate Acquire(s: Lock, t: Lock) { !s.held && t.held && t.epoch == s.epoch + 1 }

// It can never happen.
predicate Release(s: Lock, t: Lock) { s.held && !t.held && t == s }

// The conclusion should be about `t`.
lemma StaysSafe(s: Lock, t: Lock)
  requires Safe(s) && (Acquire(s, t) || Release(s, t))
  ensures Safe(s)
{}

predicate During(history: seq<Lock>, i: int) { 0 <= i < |history| }

// Any `i` out of range will do.
lemma IsFreedSomeTime(history: seq<Lock>)
  ensures exists i {:trigger During(history, i)} :: (During(history, i) ==> !history[i].held)
{
  assert !During(history, -1);
}

// It is false for `epoch = 0`, and one call proves anything.
lemma {:axiom} EpochsGrow(epoch: nat)
  ensures epoch * epoch > 0
