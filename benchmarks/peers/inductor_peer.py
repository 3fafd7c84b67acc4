"""One pass that fuses add and RMS norm in a decoder's post-grad graph. usage: inductor_peer.py WHOSE LAYERS.

WHOSE is `inductor`, `logicmatch` or `logicmatch-aten`. The time is that of a process's first pass, from stating
the pattern to the changed graph.
"""

import gc
import json
import sys
import time

import torch
from torch._inductor import pattern_matcher
from torch._subclasses.fake_tensor import FakeTensorMode
from torch.nn import functional

WIDTH, HEADS, EPS = 64, 4, 1e-6
RULES = {
    "logicmatch": """
total = ml.add(x, residual)
y = ml.rms_norm(total, w, eps)
replace((total, y), my.add_rms.default(x, residual, w, eps))
""",
    # The same ops that Inductor's pattern is traced to.
    "logicmatch-aten": """
total = aten.add.Tensor(x, residual)
wide = prims.convert_element_type.default(total, _)
mean = aten.mean.dim(aten.pow.Tensor_Scalar(wide, 2), [-1], True)
normed = aten.mul.Tensor(wide, aten.rsqrt.default(aten.add.Tensor(mean, eps)))
y = aten.mul.Tensor(w, prims.convert_element_type.default(normed, _))
replace((total, y), my.add_rms.default(x, residual, w, eps))
""",
}


def add_and_norm(x, residual, w):
    total = x + residual
    wide = total.float()
    return total, w * (wide * torch.rsqrt(wide.pow(2).mean(-1, keepdim=True) + EPS)).to(total.dtype)


@torch.library.custom_op("my::add_rms", mutates_args=())
def add_rms(
    x: torch.Tensor, residual: torch.Tensor, w: torch.Tensor, eps: float
) -> tuple[torch.Tensor, torch.Tensor]:
    return add_and_norm(x, residual, w)


add_rms.register_fake(lambda x, residual, w, eps: (torch.empty_like(x), torch.empty_like(x)))


def rotated(x, cos, sin):
    first, second = x.chunk(2, -1)
    return x * cos + torch.cat([-second, first], -1) * sin


def decoder(x, cos, sin, *weights):
    normed = x
    for start in range(0, len(weights), 9):
        wq, wk, wv, wo, gate, up, down, first, second = weights[start : start + 9]
        q, k, v = (
            functional.linear(normed, w).unflatten(-1, (HEADS, -1)).transpose(1, 2) for w in (wq, wk, wv)
        )
        mixed = functional.scaled_dot_product_attention(
            rotated(q, cos, sin), rotated(k, cos, sin), v, is_causal=True
        )
        x, normed = add_and_norm(x, functional.linear(mixed.transpose(1, 2).flatten(2), wo), first)
        hidden = functional.silu(functional.linear(normed, gate)) * functional.linear(normed, up)
        x, normed = add_and_norm(x, functional.linear(hidden, down), second)
    return x, normed


def empty(*shape):
    return torch.empty(shape, dtype=torch.bfloat16)


def with_inductor(graph):
    patterns = pattern_matcher.PatternMatcherPass()
    pattern_matcher.register_replacement(
        add_and_norm,
        lambda x, residual, w: torch.ops.my.add_rms.default(x, residual, w, EPS),
        [empty(2, 8, WIDTH), empty(2, 8, WIDTH), empty(WIDTH)],
        pattern_matcher.fwd_only,
        patterns,
    )
    patterns.apply(graph)
    graph.owning_module.recompile()


def main(whose, layers):
    with FakeTensorMode() as mode, torch._inductor.virtualized.V.set_fake_mode(mode):
        weights = [empty(*[WIDTH] * (2 if index < 7 else 1)) for _ in range(layers) for index in range(9)]
        inputs = [empty(2, 8, WIDTH), empty(8, WIDTH // HEADS), empty(8, WIDTH // HEADS), *weights]
        graph = pattern_matcher.fwd_only(decoder, inputs).graph
        count = len(graph.nodes)
        if whose != "inductor":
            from logicmatch.fx import InductorPass
        gc.collect()
        start = time.process_time()
        with_inductor(graph) if whose == "inductor" else InductorPass(RULES[whose])(graph)
        seconds = time.process_time() - start
    kinds = sorted(str(node.target) for node in graph.nodes if node.op == "call_function")
    assert kinds.count("my.add_rms.default") == 2 * layers
    print(json.dumps({"seconds": seconds, "nodes": count, "answer": kinds}))


main(sys.argv[1], int(sys.argv[2]))
