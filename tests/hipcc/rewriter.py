"""What must hold of the rewriter for any text, and the texts on which it once did not."""

import re

from softmma_hipcc import HipccError
from softmma_hipcc.rewrite import rewrite

PREAMBLE = '# 1 "<built-in>"\n# 1 "any.hip"\n'


def outcome(text: str) -> str:
    """The refusal, which names a line, or "" if the text was rewritten and kept its lines."""
    try:
        rewritten = rewrite(PREAMBLE + text, module=True, from_clang=False)
    except HipccError as error:
        assert re.match(r"(?s).*:\d+: ", str(error)), error
        return str(error)
    assert rewritten.partition('"any.hip"\n')[2].count("\n") == text.count("\n")
    return ""


# Each text, and its refusal if it has one.
FINDINGS = {
    "-> k<<<1,1>>>()": "any.hip:1: expected a kernel before <<<",
    "__global__ void k() { asm k<<<1,1>>>(); }": "",
}

if __name__ == "__main__":
    for text, refusal in FINDINGS.items():
        assert outcome(text) == refusal, (text, outcome(text))
