"""The types of program.h."""

from typing import NamedTuple

INFINITIES = {"f16": 0x7C00, "bf16": 0x7F80, "f32": 0x7F800000, "f64": 0x7FF << 52}


class Kind(NamedTuple):
    letters: str  # u, i, f or bf
    bits: int  # of an element
    length: int = 1

    def __str__(self) -> str:
        return f"{self.letters}{self.bits}" + f"x{self.length}" * (self.length > 1)

    @property
    def is_float(self) -> bool:
        return self.letters in ("f", "bf")

    @property
    def element(self) -> "Kind":
        return self._replace(length=1)

    @property
    def unsigned(self) -> "Kind":
        return self._replace(letters="u")

    @property
    def signed(self) -> "Kind":
        return self._replace(letters="i")

    @property
    def size(self) -> int:
        """In bytes. Three elements take the room of four."""
        return self.bits // 8 * (4 if self.length == 3 else self.length)

    @property
    def format(self) -> str:
        """The middle of a `description`; see launch.h."""
        return f"{self.bits // 8}, {self.length}, {INFINITIES.get(str(self.element), 0):#x}"


INTEGERS = [Kind(sign, bits) for bits in (8, 16, 32, 64, 128) for sign in "ui"]
FLOATS = [Kind("f", 16), Kind("bf", 16), Kind("f", 32), Kind("f", 64)]
VECTORS = [
    *(Kind(sign, *shape) for shape in ((8, 4), (16, 2), (16, 4), (32, 2)) for sign in "ui"),
    *(Kind("f", *shape) for shape in ((16, 2), (16, 4), (32, 2), (32, 4), (64, 2))),
    Kind("bf", 16, 2),
]
KINDS = {str(x): x for x in [*INTEGERS, *FLOATS, *VECTORS, Kind("u", 32, 3), Kind("u", 32, 4)]}
U32 = KINDS["u32"]
