"""Writes one function: its lines, its variables, and operands made of them."""

from collections.abc import Iterator
from contextlib import contextmanager
from random import Random

from kinds import FLOATS, INTEGERS, KINDS, Kind
from operations import templates
from targets import Target

COMPARISONS = ["<", "<=", "==", "!=", ">=", ">"]
FLOAT_CONSTANTS = ["0.0", "-0.0", "0.5", "-0.5", "1", "-1", "2", "-2", "4", "-4", "0x1.45f306p-3"]


class Writer:
    """What a kernel and a called function have in common."""

    def __init__(self, random: Random, target: Target, kinds: list[Kind]) -> None:
        self.random = random
        self.target = target
        self.kinds = kinds  # it keeps to a few, so that results meet again as operands
        self.lines: list[str] = []
        self.scopes: list[list[tuple[Kind, str]]] = [[]]
        self.names = 0

    def chance(self, probability: float) -> bool:
        return self.random.random() < probability

    def some_kind(self) -> Kind:
        return self.random.choice(self.kinds)

    def name(self, letter: str) -> str:
        self.names += 1
        return f"{letter}{self.names}"

    def say(self, line: str) -> None:
        self.lines.append("    " * len(self.scopes) + line)

    @contextmanager
    def block(self, head: str = "") -> Iterator[None]:
        self.say(f"{head} {{".lstrip())
        self.scopes.append([])
        yield
        self.scopes.pop()
        self.say("}")

    def visible(self, kind: Kind) -> list[str]:
        return [name for scope in self.scopes for its, name in scope if its == kind]

    def input(self, kind: Kind) -> str:
        """A value whose every bit is known, even if it is a NaN."""
        raise NotImplementedError

    def let(self, kind: Kind, expression: str) -> str:
        raise NotImplementedError

    def variable(self, kind: Kind) -> str:
        """Inputs are preferred, because long chains decay to zeros and NaNs."""
        visible = self.visible(kind)
        return self.random.choice(visible) if visible and self.chance(0.3) else self.input(kind)

    def constant(self, kind: Kind) -> str:
        """Each size has its own encoding: inline, 16 bits, a literal, or two of those."""
        random = self.random
        if kind.length > 1 and self.chance(0.5):
            elements = (self.constant(kind.element) for _ in range(kind.length))
            return f"(({kind}){{{', '.join(elements)}}})"
        if kind.is_float:
            other = random.randint(-2047, 2047) / random.choice([1, 64, 1000])
            text = random.choice(FLOAT_CONSTANTS) if self.chance(0.5) else other.hex()
        else:
            bits = random.choice([4, 6, 15, 16, 31, 32, 63])
            text = hex(random.getrandbits(bits) * random.choice([1, 1, -1])) + "ll"
        return f"(({kind})({kind.element}){text})" if kind.length > 1 else f"(({kind}){text})"

    def operand(self, kind: Kind) -> str:
        """A variable, at times dressed in what an instruction can absorb as a modifier."""
        if self.chance(0.08):
            return self.constant(kind)
        if kind.length == 1 and kind.bits == 16 and self.chance(0.2):
            return f"{self.variable(kind._replace(length=2))}.y"
        x = self.variable(kind)
        if self.chance(0.75):
            return x
        forms = [x]
        if kind.length > 1:
            swizzle = "".join(self.random.choices("xyzw"[: kind.length], k=kind.length))
            forms += [f"(({kind}){x}.{swizzle})"]
        if kind.is_float:
            forms += [f"(({kind})-{x})", f"ABS({x})", f"(({kind})-ABS({x}))"]
        elif kind.length == 1 and kind.bits == 32:
            bits = self.random.choice([8, 16])
            shift = self.random.randrange(0, 32, bits)
            forms = [f"(({kind})({sign}{bits})({x} >> {shift}))" for sign in "ui"]
        return self.random.choice(forms)

    def condition(self) -> str:
        kind = self.some_kind().element
        if self.chance(0.15):
            kind = self.random.choice(INTEGERS[2:8] + FLOATS)
        a = self.operand(kind)
        b = self.constant(kind) if self.chance(0.2) else self.operand(kind)
        tests = [f"{a} {x} {b}" for x in COMPARISONS]
        if kind.is_float:
            tests += [f"__builtin_{x}({a}, {b})" for x in ("isunordered", "islessgreater")]
        return f"{self.random.choice(['', '!'])}({self.random.choice(tests)})"

    def fill(self, template: str, kind: Kind) -> str:
        return template.format_map(Fields(self, kind))

    def expression(self, kind: Kind) -> str:
        return f"({kind})({self.fill(self.random.choice(templates(kind)), kind)})"


class Fields(dict[str, object]):
    """The fields of a template. A suffix, as in n2 or u16_2, asks for another of the same sort."""

    def __init__(self, writer: Writer, kind: Kind) -> None:
        super().__init__(T=kind, U=kind.unsigned, bits=kind.bits, length=kind.length)
        self.writer = writer
        self.kind = kind

    def __missing__(self, field: str) -> object:
        other = KINDS.get(field.partition("_")[0])
        self[field] = self.writer.operand(other) if other else self.draw(field.rstrip("23"))
        return self[field]

    def draw(self, field: str) -> object:
        writer, kind, random = self.writer, self.kind, self.writer.random
        match field:
            case "a" | "b" | "c" | "d":
                return writer.operand(kind)
            case "input":
                return writer.input(kind)
            case "constant":
                return writer.constant(kind)
            case "condition":
                return writer.condition()
            case "n":  # a count of bits
                return f"(({kind})({writer.operand(kind)} & {kind.bits - 1}))"
            case "k":  # a constant count
                return f"(({kind}){random.randrange(kind.bits)})"
            case "small":
                return random.randint(1, 4)
            case "byte":
                return random.getrandbits(8)
            case "compared":
                return random.choice(COMPARISONS)
            case "logic":
                return random.choice("&|^")
            case "classes":  # quiet and signalling NaNs go together
                return random.getrandbits(8) << 2 | random.choice([0, 3])
            case "element":
                return writer.operand(kind.element)
            case "elements":
                return ", ".join(writer.operand(kind.element) for _ in range(kind.length))
            case "shuffle":
                return ", ".join(str(random.randrange(2 * kind.length)) for _ in range(kind.length))
        raise KeyError(field)


class Kernel(Writer):
    """It records each of its values in a slot."""

    def __init__(self, random: Random, target: Target, kinds: list[Kind], uniform: float) -> None:
        super().__init__(random, target, kinds)
        self.uniform = uniform  # the share of its inputs that are the same for a whole workgroup
        self.inputs: dict[Kind, list[str]] = {}
        self.head = ["    BEGIN;"]
        self.slots = 0
        self.callees: list[str] = []

    def slot(self) -> int:
        self.slots += 1
        return self.slots - 1

    def input(self, kind: Kind) -> str:
        known = self.inputs.setdefault(kind, [])
        if self.random.randrange(5 if kind in self.kinds else 2) < len(known):
            return self.random.choice(known)
        n = self.slot()
        pool = kind.element if kind.is_float else kind.element.unsigned
        index, alignment = f"thread + {self.random.randrange(1000)}", pool.size
        if self.chance(self.uniform):  # the scalar unit loads whole words
            index, alignment = f"(group + {self.random.randrange(999)}) * 4", max(pool.size, 4)
        self.head.append(f"    INPUT({n}, {kind}, {min(alignment, 8)}, {pool}[{index}]);")
        known.append(f"v{n}")
        return f"v{n}"

    def let(self, kind: Kind, expression: str) -> str:
        n = self.slot()
        self.say(f"LET({n}, {kind}, {expression});")
        self.scopes[-1].append((kind, f"v{n}"))
        return f"v{n}"

    def text(self, name: str) -> str:
        return "\n".join([*self.callees, f"KERNEL({name}) {{", *self.head, *self.lines, "}\n"])


class Function(Writer):
    """A function for a kernel to call. Its inputs are made of the bits of its parameter `bits`."""

    def input(self, kind: Kind) -> str:
        if kind.size == 16:
            return f"AS({kind}, bits)"
        return f"AS({kind}, (u{8 * kind.size})(bits >> {self.random.randrange(0, 65, 8)}))"

    def variable(self, kind: Kind) -> str:
        return self.random.choice([*self.visible(kind), self.input(kind)])

    def let(self, kind: Kind, expression: str) -> str:
        name = self.name("t")
        self.say(f"const {kind} {name} = {expression};")
        self.scopes[-1].append((kind, name))
        return name
