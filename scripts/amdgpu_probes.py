"""Learns an AMDGPU opcode's operands and modifiers from LLVM 22's disassembler.

Each probe sets one field of an instruction and sees what changes in its text. An instruction is an
integer here, with its first word lowest. scripts/amdgpu_opcodes.py makes tables of the answers.
"""

import ctypes
import re
from collections.abc import Iterable
from dataclasses import dataclass, field

MARK = 64  # a register that suits every field and every alignment
VGPR = 256  # where the vector registers begin among the codes of sources
INVERSE_2PI, LITERAL, SDWA, DPP = 248, 255, 249, 250


class Disassembler:
    def __init__(self, processor: str, lanes: int) -> None:
        self.lanes = lanes
        self.rdna, self.gfx12 = processor.startswith("gfx1"), processor.startswith("gfx12")
        self._llvm = ctypes.CDLL("libLLVM-22.so")
        for part in ("TargetInfo", "TargetMC", "Disassembler"):
            self._llvm[f"LLVMInitializeAMDGPU{part}"]()
        create = self._llvm.LLVMCreateDisasmCPUFeatures
        create.restype = ctypes.c_void_p
        features = f"+real-true16,+wavefrontsize{lanes}" if self.rdna else ""
        self._context = ctypes.c_void_p(
            create(b"amdgcn-amd-amdhsa", processor.encode(), features.encode(), None, 0, None, None)
        )

    def first(self, code: bytes) -> tuple[int, str]:
        """The size and text of the first instruction; 0 and nothing if there is none."""
        text, wide = ctypes.create_string_buffer(512), ctypes.c_uint64
        size = self._llvm.LLVMDisasmInstruction(
            self._context, code, wide(len(code)), wide(0), text, wide(len(text))
        )
        return size, text.value.decode(errors="replace").strip() if size else ""

    def text(self, bits: int) -> str:
        """A `!` follows each operand that LLVM objects to."""
        return re.sub(r"/\*.*?\*/", "!", self.first(bits.to_bytes(20, "little"))[1])


@dataclass
class Form:
    """smx_form, with operands spelt as the macros of executor/isa/opcodes.c."""

    dst: str = ""
    carry: str = ""
    src: list[str] = field(default_factory=list)
    fields: dict[str, str] = field(default_factory=dict)
    traits: set[str] = field(default_factory=set)


@dataclass
class Register:
    file: str
    dwords: int
    half: bool
    position: int  # among the operands

    def spelt(self) -> str:
        return "HALF" if self.half else f"{self.file.upper()}({self.dwords})"


class Opcode:
    """One opcode, with `bits` that decode. Fields that name registers are zero in them."""

    def __init__(self, llvm: Disassembler, bits: int) -> None:
        self.llvm, self.bits = llvm, bits
        self.mnemonic = self.text().split()[0]
        self.name = re.sub("_e32$|_e64$", "", self.mnemonic)

    def text(self, more: int = 0) -> str:
        return self.llvm.text(self.bits | more)

    def operands(self, more: int = 0) -> list[str]:
        return [part.split(" ")[0] for part in self.text(more).partition(" ")[2].split(", ")]

    def toggled(self, bit: int) -> str:
        return self.llvm.text(self.bits ^ 1 << bit)

    def heeds(self, bit: int) -> bool:
        return self.toggled(bit) not in ("", self.text()) and "!" not in self.toggled(bit)

    def heeded(self, bits: Iterable[int]) -> int:
        return sum(self.heeds(bit) << i for i, bit in enumerate(bits))

    def register(self, more: int) -> Register | None:
        """The operand that becomes register MARK when these bits are set."""
        for position, operand in enumerate(self.operands(more)):
            if found := re.fullmatch(rf"([vsa])(?:{MARK}(\.l)?|\[{MARK}:(\d+)\])", operand):
                dwords = int(found[3] or MARK) - MARK + 1
                return Register(found[1], dwords, bool(found[2]), position)
        return None

    def at(self, low: int) -> str:
        register = self.register(MARK << low)
        return register.spelt() if register else ""

    def number(self, low: int, position: int, literal_at: int) -> str | None:
        """How a source writes its constants, or None if it takes none."""

        def shown(code: int, literal: int = 0) -> str:
            operands = self.operands(code << low | literal << literal_at)
            return operands[position] if position < len(operands) else ""

        def is_inline(literal: int) -> bool:
            return not shown(LITERAL, literal).startswith("0x")

        constant = shown(INVERSE_2PI)
        if constant == "0x3118":
            return "I16"
        if not re.fullmatch(r"0\.\d+", constant):
            return None
        if literal_at > 32 and not self.llvm.rdna:  # CDNA has no such literal, and LLVM may crash
            return "B32" if constant == "0.15915494" else "B64"
        if constant != "0.15915494":
            return "F64" if shown(LITERAL, 0x3FF00000) == "1.0" else "B64"
        for number, one in (("F16", 0x3C00), ("BF16", 0x3F80)):
            if shown(LITERAL, one).startswith("lit"):
                return number if is_inline(0x12340000 | one) else f"PK_{number}"
        return "B32"

    def source(self, low: int, literal_at: int, vector: bool = True) -> str:
        """What a field with the codes of sources accepts."""
        v = self.register((VGPR + MARK) << low) if vector else None
        s = self.register(MARK << low)
        if not (register := v or s):
            return ""
        number = self.number(low, register.position, literal_at)
        if not number:
            return (s or register).spelt()  # LLVM does not object to a VGPR as a mask
        if register.half:
            return f"ANY_HALF({number})"
        kind = "ANY" if v and s else "VECTOR" if v else "SCALAR"
        return f"{kind}({number}, {register.dwords})"

    def with_constant(self, sources: list[str]) -> list[str]:
        """Adds the constant of fmaak and fmamk."""
        if re.search("(fma|mad)[am]k", self.name):
            sources.insert(self.operands().index("0x0") - 1, "CONSTANT")
        return sources


def present(operands: Iterable[str]) -> list[str]:
    return [operand for operand in operands if operand]


def traits(**tests: object) -> set[str]:
    return {trait for trait, holds in tests.items() if holds}


# ---- Scalar ----

IMMEDIATES = {
    "hwreg": "HWREG",
    "sendmsg(": "MESSAGE",
    "gpr_idx(": "INDEX_MODE",
    "depctr_": "DEPENDENCIES",
    "vmcnt(": "COUNTERS",
    "instid0": "DELAY",
    "UC_VERSION": "VERSION",
}


def immediate(op: Opcode, low: int = 0) -> dict[str, str]:
    if not op.heeds(low):
        return {}
    for sign, syntax in IMMEDIATES.items():
        if sign in op.text() + op.text(1 << low):
            return {"immediate": syntax}
    if op.text() == op.mnemonic:
        return {"immediate": "OPTIONAL"}
    small, large = (op.operands(value << low)[-1] for value in (3, 99))
    return {"immediate": "HEX" if small == "0x3" else "DECIMAL" if large == "99" else "NUMBER"}


def scalar(op: Opcode, encoding: str) -> Form:
    if encoding == "SOPP":
        return Form(fields=immediate(op))
    if encoding == "SOPK":
        if "imm32" in op.name:
            return Form(src=["CONSTANT"], fields=immediate(op))
        if re.search("cmpk|setreg|waitcnt|fork", op.name):
            return Form(src=[op.at(16)], fields=immediate(op))
        return Form(op.at(16), fields=immediate(op))

    form = Form("" if encoding == "SOPC" else op.at(16))
    if "barrier" in op.name:  # LLVM crashes on a literal here
        return Form(form.dst, src=["SCALAR(B32, 1)"], traits={"BARRIER"})
    lows = [0] if encoding == "SOP1" else [0, 8]
    form.src = op.with_constant(present(op.source(low, 32, vector=False) for low in lows))
    if re.search("sendmsg|gpr_idx_on", op.name):
        form.fields = immediate(op, lows[-1])
    return form


# ---- Vector ----


def masks(**bits: int) -> dict[str, str]:
    return {name: f"{mask:#x}" if mask > 9 else str(mask) for name, mask in bits.items() if mask}


def long_operands(op: Opcode) -> Form:
    """The operands of VOP3 or VOP3P. It leaves `op` with valid sources, which modifiers need."""
    sources = {low: op.source(low, 64) for low in (32, 41, 50)}
    form = Form(op.at(0), op.at(8), present(sources.values()))
    for low, source in sources.items():
        if source and not source.startswith("S"):
            op.bits |= VGPR << low
    return form


def vop3(op: Opcode) -> Form:
    form = long_operands(op)
    form.fields = masks(neg=op.heeded((61, 62, 63)))
    form.traits = traits(CLAMP=op.heeds(15), OMOD=op.heeds(59), TRUTH_TABLE="bitop3" in op.name)
    if not form.carry:
        shown = [op.toggled(bit) for bit in range(11, 15)]
        op_sel = sum(
            bool(re.search(r"_sel|fi:|bound_ctrl|\.h", s)) << i for i, s in enumerate(shown)
        )
        listed = re.search(r"op_sel:\[(.*?)\]", "".join(shown))
        form.fields |= masks(abs=op.heeded((8, 9, 10)), op_sel=op_sel)
        form.fields |= masks(op_sel_shown=len(listed[1].split(",")) if listed else 0)
        form.traits |= traits(BYTE_SEL="byte_sel" in "".join(shown), SWAPS="fi:" in shown[0])
    form.traits |= traits(LONG_DPP=has_long_dpp(op))
    return form


def has_long_dpp(op: Opcode) -> bool:
    return op.llvm.rdna and "quad_perm" in op.llvm.text(op.bits & ~(511 << 32) | DPP << 32)


def vop3p(op: Opcode) -> Form:
    form = long_operands(op)
    if re.match("v_s?mfma(c|_[fi]|_scale)", op.name):
        form.dst = form.dst.replace("A(", "V(")  # the decoder knows which file each is in
        form.src = [source.replace("A(", "V(") for source in form.src]
        form.traits = {"MFMA"} | traits(
            BLGP=op.heeds(61),
            BLGP_NEGATES="neg:" in op.toggled(61),
            FORMATS="f8f6f4" in op.name,
            SPARSE="smfmac" in op.name,
        )
        return form
    form.fields = masks(
        neg=op.heeded((61, 62, 63)), abs=op.heeded((8, 9, 10)), op_sel=op.heeded((11, 12, 13))
    )
    form.traits = traits(
        CLAMP=op.heeds(15),
        OP_SEL_HI=op.heeds(59),
        MIXED="_mix" in op.name,
        SPARSE="swmmac" in op.name,
        LONG_DPP=has_long_dpp(op),
    )
    return form


def short_vector(op: Opcode, encoding: str, long: Opcode | None) -> Form:
    """VOP1, VOP2 or VOPC. If it can be encoded as VOP3 too, that shows more of it."""
    dpp = Opcode(op.llvm, op.bits | DPP) if "quad_perm" in op.text(DPP) else None
    if long:
        form = vop3(long)
        form.src[:1] = present([op.source(0, 32)])
    else:
        sources = [op.source(0, 32), op.at(9) if encoding == "VOP2" else ""]
        form = Form(op.at(17), src=op.with_constant(present(sources)))
        if dpp:
            form.fields = masks(neg=dpp.heeded((52, 54)), abs=dpp.heeded((53, 55)))

    whole = SDWA | 6 << 40
    sdwa = "" if op.llvm.rdna else op.text(whole)
    has_sdwa = "src0_sel" in sdwa
    form.traits |= traits(
        LONG=long,
        BARE=op.mnemonic == op.name,
        DPP=form.src and (dpp or "row_newbcast" in op.text(DPP | 0x150 << 40)),
        HAS_SDWA=has_sdwa,
        SDWA_DST="dst_sel" in sdwa,
        SDWA_OMOD=has_sdwa and "mul:2" in op.text(whole | 1 << 46),
    )
    return form


def dual(op: Opcode) -> Form:
    """The second half of VOPD, which has every opcode of the first."""
    op.name = op.text().split(" :: ")[1].split()[0].replace("_dual", "")
    operands = op.text().split(" :: ")[1].split(", ")[1:]
    sources = ["ANY(B32, 1)"] + ["CONSTANT" if o == "0x0" else "V(1)" for o in operands[1:]]
    if number := re.search("dot2acc_f32_(.*)", op.name):
        sources[0] = f"ANY(PK_{number[1].upper()}, 1)"
    return Form("V(1)", src=sources + ["MASK"] * ("cndmask" in op.name))


# ---- Memory. Sources are in the order of smx_memory_source. ----


def data_of(op: Opcode, form: Form, data: str) -> Form:
    """Gives one field the roles that the name implies."""
    if "store" in op.name or "atomic" in op.name:
        form.src[1] = data
    if "cmpswap" in op.name:
        form.dst = f"{data[0]}({int(data[2:-1]) // 2})"
    elif "store" not in op.name:
        form.dst = data
    return form


def smem(op: Opcode) -> Form:
    base = op.register(MARK // 2)
    has_offset = op.heeds(36)
    form = Form(src=["", "", "", base.spelt() if base else "", "S(1)" if has_offset else ""])
    form.traits = traits(ATOMIC="atomic" in op.name)
    form.traits |= traits(CACHED=op.heeds(21 if op.llvm.gfx12 else 14 if op.llvm.rdna else 16))
    if re.search("probe|prefetch", op.name):
        form.fields = {"immediate": "NUMBER"}
    return data_of(op, form, op.at(6))


def ds(op: Opcode) -> Form:
    gds = 17 if op.llvm.rdna else 16
    form = Form(op.at(56), src=[op.at(32), op.at(40), op.at(48)])
    if "_tr_b6" in op.name and "!" not in op.text(1 << 56):
        form.dst = form.dst.replace("V", "UNALIGNED")
    form.traits = traits(
        OFFSET=op.heeds(0),
        TWO_OFFSETS="offset0" in op.toggled(0),
        SWIZZLE="swizzle" in op.name,
        GDS=op.heeds(gds) or op.bits >> gds & 1,
        GDS_ONLY=op.bits >> gds & 1,
    )
    return form


def atomic_traits(op: Opcode, returns: int) -> set[str]:
    """It leaves `op` returning the old value, if it can."""
    if "atomic" not in op.name:
        return set()
    op.bits |= bool(op.text(1 << returns)) << returns
    return {"ATOMIC"}


def flat(op: Opcode, encoding: str) -> Form:
    llvm = op.llvm
    address, data, base, dst = (64, 55, 0, 32) if llvm.gfx12 else (32, 40, 48, 56)
    found = atomic_traits(op, 52 if llvm.gfx12 else 14 if llvm.rdna else 16)
    has_base = encoding != "FLAT" and llvm.text(op.bits & ~(127 << base))
    base_kind = "" if not has_base else "S(2)" if encoding == "GLOBAL" else "S(1)"
    address_kind = "V(1)" if encoding == "SCRATCH" else op.at(address)
    found |= traits(
        LDS=not llvm.rdna and op.toggled(13).endswith(" lds"),
        LDS_ONLY="_lds_" in op.name,
    )
    return Form(op.at(dst), src=[address_kind, op.at(data), "", base_kind], traits=found)


def buffer(op: Opcode) -> Form:
    llvm = op.llvm
    glc = 52 if llvm.gfx12 else 14
    found = atomic_traits(op, glc)
    offen, tfe = (62, 22) if llvm.gfx12 else (54, 53) if llvm.rdna else (12, 55)
    has_base = "s[0:3]" in op.text()
    sources = ["V(1)" * op.heeds(offen), "", "", "S(4)" * has_base, "SCALAR(B32, 1)" * has_base]
    form = data_of(op, Form(src=sources), op.at(32 if llvm.gfx12 else 40))
    if "ATOMIC" in found and not op.bits >> glc & 1:
        form.dst = ""
    form.traits = found | traits(
        CACHED=has_base or op.toggled(glc),
        TFE="load" in op.name and "tfe" in op.toggled(tfe),
        LDS=not llvm.rdna and op.toggled(16).endswith(" lds") and op.name[0] == "b",
        LDS_ONLY="_lds_" in op.name,
    )
    return form
