"""Random strings, in the styles that programs ask for: words, numerals, and the lines of a programming contest."""

from random import Random

from dafny_binding.execute.representation import Constants

STYLES = ("source", "few", "lower", "mixed", "digits", "pieces", "words", "numbers", "lines")

_LOWER = "abcdeiouxyz"
_MIXED = "abeAEZz019 .,-_(!\n"


class Texts:
    def __init__(self, random: Random, constants: Constants) -> None:
        self.random = random
        self.pieces = ["".join(map(chr, string)) for string in constants.strings if 0 < len(string) <= 30]
        found = [*map(chr, constants.characters), *"".join(piece for piece in self.pieces if len(piece) <= 10)]
        self.alphabet = "".join(dict.fromkeys(found))
        self.letters = "".join(self.alphabet.split())
        self.styles = ["few", "lower", "mixed"]
        """Those that the source suggests, the likelier ones repeated."""
        for is_suggested, styles in (
            (self.alphabet, ["source"] * 3),
            (self.pieces, ["pieces"]),
            ("9" in found, ["digits"]),
            (" " in found, ["words", "numbers"]),
            ("\n" in found, ["lines"] * 4),
        ):
            if is_suggested:
                self.styles += styles

    def character(self, style: str) -> str:
        if style == "few":
            return self.random.choice(self.alphabet[:2] or "ab")
        if style in ("source", "pieces") and self.alphabet:
            return self.random.choice(self.alphabet)
        return self.random.choice({"mixed": _MIXED + self.alphabet, "digits": "0123456789"}.get(style, _LOWER))

    def text(self, style: str, length: int) -> str:
        random = self.random
        if style == "pieces":
            return "".join(random.choices(self.pieces or ["a"], k=1 if random.random() < 0.5 else length // 2))
        if style == "words":
            return " ".join([self._word(random.randint(1, 4)) for _ in range(1 + length // 2)])
        if style == "numbers":
            return self._numbers(random.randint(1, 4), 2 + 2 * length)
        if style == "lines":
            return "\n".join(self._lines(max(length, 2))) + random.choice(("\n", "\n", ""))
        return "".join([self.character(style) for _ in range(length)])

    def _lines(self, size: int) -> list[str]:
        random = self.random
        count, width, top = random.randint(1, min(size, 4)), random.choice((1, 2, 2, 3, 4)), 2 + size
        header = " ".join(map(str, [count, width, random.randint(1, top), random.randint(1, top)][: _few(random)]))
        match random.randrange(12):
            case 0:
                return [self._numbers(_few(random), 3 * size)]
            case 1:
                return [header, *[self._numbers(count, top) for _ in range(_few(random))]]
            case 2 | 8:
                return [header, *[self._numbers(width, top) for _ in range(count)]]
            case 3:
                rows, columns = random.choice(((count, width), (count, width), (width, count)))
                return [header, *[self._word(columns) for _ in range(rows)]]
            case 4:
                return [header, *[self._word(count) for _ in range(_few(random))]]
            case 5:
                cases = [[str(width), random.choice((self._numbers(width, top), self._word(width)))]] * count
                return [str(count), *[line for case in cases for line in case]]
            case 6:
                return [self._word(random.choice((width, size))) for _ in range(_few(random))]
            case 9:
                return [header, str(count), *[self._numbers(width, top) for _ in range(count)]]
            case 10:
                return [str(count), str(top + 1), self._numbers(count, top)]
            case 7:
                return [header, self._numbers(count, top), self._numbers(width, top)]
        return [self._numbers(width, top) for _ in range(_few(random))]

    def _numbers(self, count: int, top: int) -> str:
        return " ".join([str(self.random.randint(1, top)) for _ in range(count)])

    def _word(self, length: int) -> str:
        random = self.random
        letters = random.choice((self.letters, self.letters.strip("09-"), "abc", "01")) or "abc"
        return "".join(random.choices(letters, k=length))


def _few(random: Random) -> int:
    return random.choice((1, 1, 1, 2, 2, 3, 4))
