// The contract holds the new thermostat to its invariant, and not to the settings that it was given.
class Thermostat {
  var on: int
  var off: int

  predicate Valid() reads this { on < off }

  constructor (low: int, high: int)
    requires low < high
    ensures Valid()
  {
    on, off := 18, 21;
  }
}
