"""Statements that compute, branch, loop and call."""

from kinds import KINDS, U32, Kind
from operations import templates
from writer import Function, Kernel, Writer


def arithmetic(w: Writer) -> None:
    kind = w.some_kind()
    w.let(kind, w.fill(w.random.choice(templates(kind)), kind))


def comparisons(w: Writer) -> None:
    w.let(U32, " | ".join(f"{w.condition()} << {bit}" for bit in range(4)))


def update(w: Writer, kind: Kind, name: str, depth: int, in_loop: bool) -> None:
    """Changes a variable, in ways that may differ from lane to lane."""
    if in_loop and w.chance(0.3):
        w.say(f"if ({w.condition()}) {w.random.choice(['break', 'continue'])};")
    match w.random.choice(["if", "loop", "switch"]) if w.chance(depth / 2) else "assign":
        case "assign":
            w.say(f"{name} = ({kind})({name} {w.random.choice('+-')} {w.expression(kind)});")
            if w.chance(0.4):  # a store keeps the branch from becoming a selection
                w.let(kind, name)
        case "if":
            for head in [f"if ({w.condition()})", "else"][: w.random.randint(1, 2)]:
                with w.block(head):
                    update(w, kind, name, depth - 1, in_loop)
        case "loop":
            i = w.name("n")
            with w.block(f"for (u32 {i} = 0; {i} < {w.variable(U32)} % 7; {i}++)"):
                w.scopes[-1].append((U32, i))
                update(w, kind, name, depth - 1, True)
        case "switch":
            with w.block(f"switch ({w.variable(U32)} % 6)"):
                for label in [*(f"case {x}:" for x in w.random.sample(range(6), 2)), "default:"]:
                    with w.block(label):
                        update(w, kind, name, depth - 2, in_loop)
                        # If LLVM 22 joins the cases' sums, it may leave the default's term unset
                        # in the lanes on one side of its first comparison.
                        if label == "default:":
                            w.say(f"{{ volatile {kind} kept = {name}; {name} = kept; }}")
                        if w.chance(0.7):
                            w.say("break;")


def branches(w: Writer, depth: int = 2) -> str:
    kind, name = w.some_kind(), w.name("m")
    w.say(f"{kind} {name} = {w.operand(kind)};")
    w.scopes[-1].append((kind, name))
    update(w, kind, name, depth, False)
    return w.let(kind, name)


def function(w: Kernel, kind: Kind, parameters: list[Kind]) -> str:
    """Defines a function that may call itself, and returns its name."""
    name = f"function_{w.random.getrandbits(40):010x}"
    f = Function(w.random, w.target, [kind])
    f.scopes[0] = [(x, f"p{i}") for i, x in enumerate(parameters)]
    declared = "".join(f", {x} {parameter}" for x, parameter in f.scopes[0])
    if w.chance(0.5):
        with f.block("if (depth)"):
            passed = "".join(f", {f.operand(x)}" for x in parameters)
            inner = f.let(kind, f"{name}(depth - 1, bits * 0x9e3779b1 + 1{passed})")
            f.say(f"return {inner} - {f.expression(kind)};")
    f.say(f"return {branches(f, depth=1)};")
    w.callees += [f"CALLED {kind} {name}(u32 depth, u128 bits{declared}) {{", *f.lines, "}\n"]
    return name


def call(w: Kernel) -> None:
    """Direct, or through a pointer. Parameters past the 32nd register go on the stack."""
    kind = w.some_kind()
    parameters = [kind] + [w.some_kind() for _ in range(w.random.choice([1, 2, 2, 30]))]
    callee = function(w, kind, parameters)
    if w.chance(0.5):
        table, other = w.name("table"), function(w, kind, parameters)
        w.say(f"static __typeof__({callee}) *const {table}[] = {{{callee}, {other}, {callee}}};")
        callee = f"{table}[{w.variable(U32)} % 3]"
    passed = ", ".join(w.operand(x) for x in parameters)
    with w.block(f"if ({w.condition()})" if w.chance(0.3) else ""):
        w.let(kind, f"{callee}({w.variable(U32)} % 4, {w.input(KINDS['u128'])}, {passed})")
